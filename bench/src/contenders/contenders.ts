// The operators that are compared, and how each is built.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { measuredNode } from "../node.ts";

const BENCH = join(import.meta.dirname, "../..");
const BUILT = join(BENCH, "dist");

/** A program and its arguments. It finds its cluster through `KUBECONFIG`. */
export type Command = readonly [program: string, ...args: string[]];

/** The names that `--contenders` takes. */
export const CONTENDERS = ["trimtab", "floor", "go-16", "go", "kopf", "dot-i"] as const;

/** One of the operators that are compared. */
export type Contender = (typeof CONTENDERS)[number];

/** What the operators do. Every contender is written for the backlog. */
export type Workload = "backlog" | "typical" | "read-one" | "list-members" | "list-all" | "list-own";

/** Those that take part in the other workloads. Only Trimtab is written for the last two. */
export const FINALISTS: readonly Contender[] = ["trimtab", "go-16"];

/** What tables call each. */
export const TITLES: Record<Contender, string> = {
  trimtab: "Trimtab",
  floor: "the floor",
  "go-16": "controller-runtime, tuned",
  go: "controller-runtime, default",
  kopf: "kopf",
  "dot-i": "dot-i",
};

/** A contender cannot be built here, and is skipped. */
export class ToolchainMissingError extends Error {
  override readonly name = "ToolchainMissingError";
}

const BUILDERS: Record<Contender, (workload: Workload) => Command | Promise<Command>> = {
  trimtab: async (workload) => {
    const bundle = join(BUILT, `trimtab-${workload}.mjs`);
    const entry = join(import.meta.dirname, `trimtab/${workload}.ts`);
    await run([process.execPath, join(BENCH, "../dist/cli.js"), "build", entry, "--out", bundle]);
    return [measuredNode(), bundle];
  },
  floor: () => [measuredNode(), join(import.meta.dirname, "floor.js")],
  "go-16": async (workload) => [await buildGo(), workload],
  go: async () => [await buildGo(), "book"],
  kopf: async () => {
    const folder = join(BENCH, "peers/kopf");
    const environment = join(BUILT, "kopf");
    await needs(["python3", "-c", "import ensurepip, venv"], "Python 3 with its venv module");
    await run(["python3", "-m", "venv", environment]);
    await run([join(environment, "bin/pip"), "install", "--quiet", "-r", join(folder, "requirements.txt")]);
    const kopf = join(environment, "bin/kopf");
    return [kopf, "run", "--standalone", "--all-namespaces", join(folder, "widgets.py")];
  },
  "dot-i": () => [measuredNode(), join(import.meta.dirname, "dot-i.js")],
};

const built = new Map<string, Command>();

/** Builds a contender once, installing its libraries if need be, and gives the command that runs it. */
export async function build(contender: Contender, workload: Workload = "backlog"): Promise<Command> {
  const key = `${contender} ${workload}`;
  const command = built.get(key) ?? (await BUILDERS[contender](workload));
  built.set(key, command);
  return command;
}

async function buildGo(): Promise<string> {
  const program = join(BUILT, "controller-runtime");
  await needs(["go", "version"], "Go 1.26 or later");
  await run(["go", "build", "-C", join(BENCH, "peers/controller-runtime"), "-o", program, "."]);
  return program;
}

async function needs(probe: Command, toolchain: string): Promise<void> {
  await run(probe).catch(() => {
    throw new ToolchainMissingError(`it needs ${toolchain} on PATH`);
  });
}

async function run([program, ...args]: Command): Promise<void> {
  await promisify(execFile)(program, args);
}
