import type { Duration, Operator } from "@trimtab/core";
import { checkOptionNames, isJsonObject } from "@trimtab/core/json";
import { toMilliseconds } from "@trimtab/core/time";
import { ControlPlane } from "../plane/control-plane.ts";
import type { ProxiedRequest } from "../proxy/request.ts";
import { Comparison } from "./comparison.ts";
import type { Snapshot } from "./snapshot.ts";
import { runTrial, type Scenario } from "./trial.ts";

/** What {@link checkCrashes} takes. */
export interface CrashOptions {
  /** What users do, such as create, edit and delete. The state is compared after each, once the operator is at rest. */
  readonly steps: readonly ((namespace: string) => unknown)[];
  /** Gives what the operator keeps for this namespace outside the cluster, to be compared as JSON. */
  readonly outside?: (namespace: string) => unknown;
  /**
   * Other clusters, each by the name of a Secret. Each namespace gets those Secrets, with a kubeconfig under `value`,
   * and a namesake in each cluster. Writes there are crashed at, and what they leave is compared.
   */
  readonly clusters?: Readonly<Record<string, ControlPlane>>;
  /** The operator's credentials, such as those from `plane.serviceAccountFor`. By default, the administrator's. */
  readonly kubeconfig?: string;
  /** Chooses the writes to crash at, since each costs two runs of the steps. By default, all. */
  readonly only?: (write: ProxiedRequest) => boolean;
  /** Fields that differ between any two runs, as in `Website.status.token` or `outside.token`. */
  readonly ignore?: readonly string[];
  /** How long nothing must happen for the operator to be at rest: 500 ms by default. */
  readonly quiet?: Duration;
  /** How long it may take to come to rest after a step: 20 seconds by default. */
  readonly timeout?: Duration;
  /** How many crashes are tried at a time, each in its own namespace: 1 by default. More need a function that makes the operator. */
  readonly concurrency?: number;
  readonly signal?: AbortSignal;
}

/** The crashes of one check, each in words. */
export interface CrashReport {
  readonly survived: readonly string[];
  /** Those that could not be tried, because the write depends on timing and did not come again. */
  readonly missed: readonly string[];
}

const OPTIONS: Record<keyof CrashOptions, true> = {
  steps: true,
  outside: true,
  clusters: true,
  kubeconfig: true,
  only: true,
  ignore: true,
  quiet: true,
  timeout: true,
  concurrency: true,
  signal: true,
};
const MOST_WRITES = 200;
const MOST_AT_ONCE = 32;
const MOST_DIFFERENCES = 20;

/**
 * Crashes an operator at each of its writes in turn, before the server sees it and after the server has acted,
 * starts it again, and checks that it reaches the state of an undisturbed run. The operator must not be running.
 * Give a function that makes one if it keeps anything in memory, which a crash should lose.
 *
 * @throws Error that names the first crash after which the state differs, and shows how.
 */
export async function checkCrashes(
  plane: ControlPlane,
  operator: Operator | (() => Operator),
  options: CrashOptions,
): Promise<CrashReport> {
  checkOptions(options);
  const {
    steps,
    outside,
    clusters = {},
    kubeconfig,
    only = () => true,
    ignore = [],
    concurrency = 1,
    timeout,
    signal,
  } = options;
  if (concurrency > 1 && typeof operator !== "function") {
    throw new TypeError(
      "One operator cannot run twice at a time. With concurrency, give a function that makes one.",
    );
  }
  const quiet = toMilliseconds(options.quiet ?? { milliseconds: 500 }, "quiet");
  const make = typeof operator === "function" ? operator : () => operator;
  const planes = { plane, clusters, kubeconfig };
  const scenario = { ...planes, operator: make, steps, outside, only, quiet, timeout, signal };
  return check(scenario, ignore, concurrency);
}

async function check(
  scenario: Scenario,
  ignore: readonly string[],
  concurrency: number,
): Promise<CrashReport> {
  const { writes, snapshots } = await runTrial(scenario);
  if (writes.length === 0 || writes.length > MOST_WRITES) {
    throw new Error(
      `The operator made ${writes.length} writes, and checkCrashes needs 1 to ${MOST_WRITES}. ` +
        "Have the steps create a few of its objects, in the namespace that they are given. " +
        "A write that the option `only` leaves out does not count.",
    );
  }
  const again = (await runTrial(scenario)).snapshots;
  const comparison = new Comparison(snapshots, again, ignore);
  const differences = (step: number, snapshot: Snapshot) =>
    comparison.differences(snapshots[step] ?? snapshot, snapshot);
  for (const [step, snapshot] of again.entries()) {
    const found = differences(step, snapshot);
    if (found.length === 0) continue;
    throw new Error(
      `Two runs with no crash differ after step ${step + 1}:\n${listed(found)}\n` +
        'List what is random, as in { ignore: ["Website.status.token"] }, or have the step wait for what comes late.',
    );
  }

  const crashes = writes.flatMap(({ id, description }) =>
    (["before", "after"] as const).map((moment) => ({ id, moment, words: `${moment} ${description}` })),
  );
  const happened = await mapInOrder(crashes, concurrency, async (crash) => {
    const failure = `The operator did not recover from a crash ${crash.words}.`;
    const trial = await runTrial(scenario, { crash, differences }).catch((cause: unknown) => {
      scenario.signal?.throwIfAborted();
      throw new Error(`${failure}\n${cause instanceof Error ? cause.message : String(cause)}`, { cause });
    });
    const crashed = trial.writes.some((write) => write.id === crash.id);
    if (trial.differences.length === 0) return crashed;
    const headline = crashed ? failure : "A run with no crash differs from the first.";
    const place = `After step ${trial.snapshots.length}, in the namespace ${trial.snapshots[0]?.namespace}`;
    throw new Error(`${headline}\n${place}:\n${listed(trial.differences)}`);
  });
  const words = crashes.map((crash) => crash.words);
  return {
    survived: words.filter((_, index) => happened[index]),
    missed: words.filter((_, index) => !happened[index]),
  };
}

// After a failure it starts no more, lets the others end, and throws the error of the earliest item.
async function mapInOrder<T, R>(
  items: readonly T[],
  concurrency: number,
  work: (item: T) => Promise<R>,
): Promise<R[]> {
  const waiting = [...items];
  const started: Promise<R>[] = [];
  const worker = async () => {
    for (let item = waiting.shift(); item; item = waiting.shift()) {
      const result = work(item);
      started.push(result);
      await result.catch(() => (waiting.length = 0));
    }
  };
  await Promise.all(Array.from({ length: concurrency }, worker));
  return Promise.all(started);
}

function checkOptions(options: CrashOptions): void {
  const isListOf = (list: unknown, type: string) =>
    Array.isArray(list) && list.every((it) => typeof it === type);
  if (!isListOf(options?.steps, "function") || options.steps.length === 0) {
    throw new TypeError("checkCrashes needs steps: one or more functions, which are each given a namespace.");
  }
  checkOptionNames(options, OPTIONS, "checkCrashes");
  if (options.outside !== undefined && typeof options.outside !== "function") {
    throw new TypeError("outside must be a function that gives the state for a namespace.");
  }
  if (options.only !== undefined && typeof options.only !== "function") {
    throw new TypeError("only must be a function that says whether to crash at a write.");
  }
  const { concurrency = 1, clusters = {}, kubeconfig = "" } = options;
  if (!isJsonObject(clusters) || !Object.values(clusters).every((it) => it instanceof ControlPlane)) {
    throw new TypeError("clusters must have a control plane for each Secret's name, as in { prod: second }.");
  }
  if (typeof kubeconfig !== "string") throw new TypeError("kubeconfig must be the path of a file.");
  if (!Number.isInteger(concurrency) || concurrency < 1 || concurrency > MOST_AT_ONCE) {
    throw new TypeError(`concurrency must be a whole number from 1 to ${MOST_AT_ONCE}.`);
  }
  if (!isListOf(options.ignore ?? [], "string")) {
    throw new TypeError('ignore must be a list of paths, such as ["Website.status.token"].');
  }
}

function listed(differences: readonly string[]): string {
  const rest = differences.length - MOST_DIFFERENCES;
  return [...differences.slice(0, MOST_DIFFERENCES), ...(rest > 0 ? [`and ${rest} more`] : [])]
    .map((line) => `  ${line}`)
    .join("\n");
}
