import { existsSync } from "node:fs";
import { recordOfRun, saveRecord, type Mirror, type OperatorClient } from "@trimtab/protocol";
import { TEST_SUFFIX, testFilesFor } from "@trimtab/protocol/node";
import type { RunRecord } from "@trimtab/protocol/record";
import { Option, type Command } from "commander";
import { Failure, UsageError } from "../failure.ts";
import { createFiles } from "../files/create.ts";
import { isFileName, readRecordFile } from "../files/record.ts";
import { locate, stateOf, type Wanted } from "../operator/locate.ts";
import { tellOutages } from "../operator/outages.ts";
import { addGatewayOptions, withGateway, type GatewayOptions } from "../operator/reach.ts";
import { parseSpelling } from "../operator/spelling.ts";
import { print, printJson } from "../terminal/output.ts";
import { recordView } from "../views/record.ts";

interface Options extends GatewayOptions {
  readonly namespace?: string;
  readonly full?: boolean;
  readonly json?: boolean;
  readonly out?: string;
  readonly test?: string;
  readonly entry: string;
}

const EXAMPLES = `
Examples:
  trimtab record k3f9a1-12
  trimtab record website/hello --out hello.json
  trimtab record hello.json --test test/hello.test.ts`;

/** `trimtab record`. */
export function define(command: Command): void {
  command
    .description(
      "Show one run whole, with its diffs. Or save it, or make a test of it. No file is overwritten.",
    )
    .usage("RUN-ID | KIND/NAME | FILE [options]")
    .argument("<RUN>", "a run's id, an object for its last run, or a saved record (- for standard input)")
    .argument("[NAME]", "the name, in the form KIND NAME")
    .option("-n, --namespace <namespace>", "needed only if the name is in several")
    .option("--full", "keep the unchanged lines of diffs")
    .addOption(new Option("--json", "print the record as JSON").conflicts(["out", "test"]))
    .option("--out <file>", "save the record")
    .option("--test <file>", "write a Vitest test that replays the run, and the record beside it")
    .option(
      "--entry <file>",
      "for --test, the module whose default export is the operator",
      "src/operator.ts",
    )
    .addHelpText("after", EXAMPLES)
    .action(record);
  addGatewayOptions(command);
}

async function record(first: string, second: string | undefined, options: Options): Promise<void> {
  const { out, test, entry } = options;
  if (test !== undefined && !TEST_SUFFIX.test(test)) {
    throw new UsageError(`Vitest would not find ${test}. End its name with .test.ts.`);
  }
  if (test !== undefined && !existsSync(entry)) {
    throw new UsageError(
      `The test must import your operator, and there is no ${entry}. Name its module with --entry.`,
    );
  }
  const found = await find(first, second, options);

  if (test !== undefined) {
    const files = testFilesFor(found, { test, entry, saved: out });
    const [, [saved]] = files;
    createFiles(files);
    print([
      [`Saved run ${found.run.id} as ${saved}, and wrote ${test}. To run it:`],
      [`  npx vitest run ${test}`],
    ]);
  } else if (out !== undefined) {
    createFiles([[out, saveRecord(found)]]);
    print([[`Saved run ${found.run.id} as ${out}.`]]);
  } else if (options.json) {
    printJson(JSON.parse(saveRecord(found)));
  } else {
    print(recordView(found, options.full ? Infinity : 1));
  }
}

function find(first: string, second: string | undefined, options: Options): Promise<RunRecord> {
  if (second === undefined && isFileName(first)) return readRecordFile(first);
  const { kind, name } = parseSpelling(first, second);
  return withGateway(options, async (client) => {
    const state = await stateOf(client, name ?? "");
    tellOutages(state);
    const id =
      name === undefined
        ? first
        : await lastRunOf(client, state, { kind, name, namespace: options.namespace });
    const record = await recordOfRun(client, id);
    if (record) return record;
    throw new Failure(
      `There is no run ${id}.`,
      "No replica that answers has it in its history. `trimtab logs` shows the ids of runs that have ended.",
    );
  });
}

async function lastRunOf(client: OperatorClient, state: Mirror, wanted: Wanted): Promise<string> {
  const located = await locate(client, state, wanted);
  const runs = located.flatMap(({ detail: { last } }) => (last ? [last] : []));
  const [latest] = runs.sort((a, b) => b.ended - a.ended);
  if (!latest) throw new Failure(`No run of ${wanted.kind}/${wanted.name} has ended yet.`);
  return latest.id;
}
