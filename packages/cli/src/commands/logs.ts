import { LOG_LEVELS, type EntryFilter, type OperatorClient, type Mirror } from "@trimtab/protocol";
import type { LogLevel, RunOutcome } from "@trimtab/protocol/record";
import { describeStandby, entryLines, gapLine, NEWS } from "@trimtab/protocol/wording";
import { Option, type Command } from "commander";
import { someOf, wholeNumber } from "../arguments.ts";
import { Failure } from "../failure.ts";
import { admittedKind } from "../operator/admissions.ts";
import { controlledKind, describeControlled, stateOf } from "../operator/locate.ts";
import { addGatewayOptions, withGateway, type GatewayOptions } from "../operator/reach.ts";
import { parseSpelling, type Spelling } from "../operator/spelling.ts";
import { print, printJson, styled, tell } from "../terminal/output.ts";
import { fromHere } from "../views/pieces.ts";

interface Options extends GatewayOptions {
  readonly namespace?: string;
  readonly controller?: string;
  readonly outcome?: RunOutcome[];
  readonly level: LogLevel;
  readonly grep?: string;
  readonly tail: number;
  readonly follow: boolean;
  readonly json?: boolean;
}

const OUTCOMES: RunOutcome[] = [
  "ready",
  "finalized",
  "waiting",
  "failed",
  "stalled",
  "conflict",
  "cancelled",
];

const EXAMPLES = `
Examples:
  trimtab logs
  trimtab logs website/hello --level debug
  trimtab logs --outcome failed,stalled --no-follow --json`;

/** `trimtab logs`. */
export function define(command: Command): void {
  command
    .description(
      "Show an operator's recent runs, admissions and log lines, then follow them, across its restarts.",
    )
    .usage("[KIND[/NAME]] [options]")
    .argument("[KIND[/NAME]]", "only this kind or object, spelt as for kubectl")
    .argument("[NAME]", "the name, in the form KIND NAME")
    .option("-n, --namespace <namespace>", "only objects in this namespace")
    .option("--controller <name>", "only this controller")
    .option("--outcome <outcomes>", `only runs that ended so: ${OUTCOMES.join(", ")}`, someOf(OUTCOMES))
    .addOption(
      new Option("--level <level>", "the lowest level; debug adds the start of each run")
        .choices(LOG_LEVELS)
        .default("info"),
    )
    .option("--grep <words>", "only entries that hold all these words, in any case")
    .option("--tail <count>", "how many past entries to begin with", wholeNumber(0, 1000), 50)
    .option("--no-follow", "end after the past entries")
    .option("--json", "print each entry as a line of JSON")
    .addHelpText("after", EXAMPLES)
    .action(logs);
  addGatewayOptions(command);
}

async function logs(first: string | undefined, second: string | undefined, options: Options): Promise<void> {
  const spelling = first === undefined ? undefined : parseSpelling(first, second);
  await withGateway(options, async (client) => {
    // No object has an empty name, so none is sent.
    const state = await stateOf(client, "");
    const standby = describeStandby(state.operator?.replica);
    if (standby) tell([styled("yellow", standby)]);
    return follow(client, await filterFor(client, state, spelling, options), options);
  });
}

async function filterFor(
  client: OperatorClient,
  state: Mirror,
  spelling: Spelling | undefined,
  options: Options,
): Promise<EntryFilter> {
  const { namespace, controller, outcome: outcomes, level, grep: text } = options;
  const types = level === "debug" ? undefined : NEWS;
  const filter = { namespace, controller, outcomes, level, text, types };
  if (!spelling && controller === undefined) return filter;

  const names = state.operator?.controllers.map(({ name }) => name) ?? [];
  if (controller !== undefined && !names.includes(controller)) {
    throw new Failure(`There is no controller ${controller}. Choose from: ${names.join(", ")}.`);
  }
  if (!spelling) return filter;
  const kind = controlledKind(state, spelling.kind);
  if (!kind) {
    const admitted = await admittedKind(client, spelling.kind);
    if (!admitted)
      throw new Failure(`There is no controller for ${spelling.kind}.`, describeControlled(state));
    return { ...filter, kind: admitted, name: spelling.name };
  }
  return {
    ...filter,
    kind: kind.kind,
    name: spelling.name,
    namespace: kind.scope === "Cluster" ? undefined : namespace,
  };
}

function follow(client: OperatorClient, filter: EntryFilter, options: Options): Promise<void> {
  let hasMatched = false;
  let isAway = false;
  client.onStatus((status) => {
    if (status.state === "disconnected" && !isAway)
      tell([styled("dim", "Lost the operator. Waiting for it to return…")]);
    isAway = status.state === "disconnected";
  });
  return new Promise((resolve, reject) => {
    if (!options.follow) client.onStatus((status) => status.state === "disconnected" && reject(status.error));
    const stop = client.tail({
      filter,
      recent: options.tail,
      onEntries(entries) {
        hasMatched = true;
        if (options.json) entries.forEach((entry) => printJson(entry));
        else print(entries.flatMap((entry) => entryLines(entry, fromHere)));
      },
      onGap(gap) {
        if (options.json) printJson({ type: "gap", ...gap });
        else print([gapLine(gap)]);
      },
      onCurrent() {
        if (!hasMatched && options.tail > 0)
          tell([styled("dim", `Nothing matches${options.follow ? " yet" : ""}.`)]);
        if (options.follow) return;
        stop();
        resolve();
      },
      onError: reject,
    });
  });
}
