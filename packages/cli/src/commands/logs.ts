import {
  LOG_LEVELS,
  type Entry,
  type EntryFilter,
  type OperatorClient,
  type Mirror,
} from "@trimtab/protocol";
import type { LogLevel, RunOutcome } from "@trimtab/protocol/record";
import { entryLines, gapLine, NEWS } from "@trimtab/protocol/wording";
import { Option, type Command } from "commander";
import { someOf, wholeNumber } from "../arguments.ts";
import { Failure } from "../failure.ts";
import { admittedKind } from "../operator/admissions.ts";
import { controlledKind, describeControlled, stateOf } from "../operator/locate.ts";
import { tellOutages } from "../operator/outages.ts";
import { pastLines, runsBefore } from "../operator/past.ts";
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
  const use = async (client: OperatorClient) => {
    // No object has an empty name, so none is sent.
    const state = await stateOf(client, "");
    if (!options.follow) tellOutages(state);
    const following = follow(client, await filterFor(client, state, spelling, options), options);
    // After the entries, so that a pipe whose reader has gone is noticed before anything is told.
    if (options.follow) tellOutages(client.mirror({ name: "" }));
    return following;
  };
  // A kind or a controller can be checked only by a Pod that answers.
  await withGateway(options, use, { waits: options.follow && !spelling && options.controller === undefined });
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
  const past: Entry[] = [];
  let isCurrent = false;
  /** What has come while the past is being printed. */
  let waiting: (() => void)[] | undefined;
  const inTurn = (show: () => void) => void (waiting ? waiting.push(show) : show());

  function printEntries(entries: readonly Entry[]): void {
    if (options.json) entries.forEach((entry) => printJson(entry));
    else print(entries.flatMap((entry) => entryLines(entry, fromHere)));
  }

  async function printPast(): Promise<void> {
    if (past.length === 0 && options.tail > 0)
      tell([styled("dim", `Nothing matches${options.follow ? " yet" : ""}.`)]);
    if (options.json) return printEntries(past);
    waiting = [];
    // If the operator is lost meanwhile, the past is still worth printing.
    const before = await runsBefore(client, filter, past).catch(() => []);
    print(pastLines(past, before, fromHere, client.now()));
    for (const show of waiting) show();
    waiting = undefined;
  }

  return new Promise((resolve, reject) => {
    if (!options.follow) client.onStatus((status) => status.state === "disconnected" && reject(status.error));
    const stop = client.tail({
      filter,
      recent: options.tail,
      onEntries: (entries) => (isCurrent ? inTurn(() => printEntries(entries)) : past.push(...entries)),
      onGap: (gap) =>
        inTurn(() => (options.json ? printJson({ type: "gap", ...gap }) : print([gapLine(gap)]))),
      onCurrent() {
        isCurrent = true;
        if (!options.follow) stop();
        printPast().then(() => options.follow || resolve(), reject);
      },
      onError: reject,
    });
  });
}
