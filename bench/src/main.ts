import { execFileSync } from "node:child_process";
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { backlog } from "./backlog/backlog.ts";
import { type Benchmark, formatFindings } from "./benchmark.ts";
import { clusters } from "./clusters/clusters.ts";
import { type Contender, CONTENDERS } from "./contenders/contenders.ts";
import { crd } from "./crd/crd.ts";
import { dashboard } from "./dashboard/dashboard.ts";
import { editor } from "./editor/editor.ts";
import { fanOut } from "./fan-out/fan-out.ts";
import { gateway } from "./gateway/gateway.ts";
import { handover } from "./handover/handover.ts";
import { importing } from "./import/import.ts";
import { measuredNode, measureOnImageNode } from "./node.ts";
import { plan } from "./plan/plan.ts";
import { secrets } from "./secrets/secrets.ts";
import { shards } from "./shards/shards.ts";
import { typical } from "./typical/typical.ts";
import { webhook } from "./webhook/webhook.ts";

const BENCHMARKS: readonly Benchmark[] = [
  typical,
  fanOut,
  backlog,
  secrets,
  importing,
  gateway,
  dashboard,
  crd,
  editor,
  webhook,
  handover,
  shards,
  plan,
  clusters,
];

const USAGE = `Usage: npm run bench -- [NAME…] [--sizes 1000,10000] [--runs 3] [--delays 0,20] [--contenders ${CONTENDERS.join()}]

${BENCHMARKS.map(({ name, description }) => `  ${name}: ${description}`).join("\n")}

It exits with 1 if a target is missed.`;

const { chosen, ...settings } = readCommandLine();
await measureOnImageNode();
const version = execFileSync(measuredNode(), ["--version"], { encoding: "utf8" }).trim();
console.log(`Node ${version}, ${availableParallelism()} cores, ${cpus()[0]?.model ?? process.arch}`);
for (const benchmark of chosen) {
  console.log(`\n## ${benchmark.name}\n\n${benchmark.description}\n`);
  const findings = await benchmark.run({ ...settings, log: console.error });
  console.log(formatFindings(findings));
  if (findings.targets.some(({ met }) => !met)) process.exitCode = 1;
}

function readCommandLine() {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: {
        sizes: { type: "string" },
        runs: { type: "string" },
        delays: { type: "string", default: "0,20" },
        contenders: { type: "string" },
        help: { type: "boolean" },
      },
    });
    if (values.help) {
      console.log(USAGE);
      process.exit(0);
    }
    return {
      chosen: positionals.length > 0 ? positionals.map(benchmarkNamed) : BENCHMARKS,
      sizes: values.sizes?.split(",").map((size) => wholeNumber(size, "--sizes")),
      runs: values.runs === undefined ? undefined : wholeNumber(values.runs, "--runs"),
      delays: values.delays.split(",").map((delay) => wholeNumber(delay, "--delays", 0)),
      contenders: values.contenders?.split(",").map(contenderNamed),
    };
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${USAGE}`);
    process.exit(2);
  }
}

function benchmarkNamed(name: string): Benchmark {
  const benchmark = BENCHMARKS.find((candidate) => candidate.name === name);
  if (!benchmark) throw new Error(`There is no benchmark ${JSON.stringify(name)}.`);
  return benchmark;
}

function contenderNamed(name: string): Contender {
  const contender = CONTENDERS.find((candidate) => candidate === name);
  if (!contender) throw new Error(`There is no contender ${JSON.stringify(name)}.`);
  return contender;
}

function wholeNumber(text: string, option: string, least = 1): number {
  if (!/^\d+$/.test(text) || Number(text) < least)
    throw new Error(`${option} takes whole numbers from ${least}, not ${JSON.stringify(text)}.`);
  return Number(text);
}
