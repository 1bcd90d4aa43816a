// Several replicas' answers to one question, as one. No I/O.
import type { Entry, ObjectDetail, Questions, Sample } from "../../messages/index.ts";
import { DEFAULT_SHARD, type Explanation } from "../../record/index.ts";
import { byTime } from "./follow.ts";
import type { Replica } from "./standing.ts";

type Result<Type extends keyof Questions> = Questions[Type]["result"];

/** A place in the history of all replicas: for each Pod, the `seq` before which to go on. */
export type Place = Readonly<Record<string, number>>;

/** The place just before some entries. Pods that have none among them are as in `earlier`. */
export function placeBefore(entries: Iterable<Entry>, earlier: Place = {}): Place {
  const place = new Map(Object.entries(earlier));
  for (const { pod = "", seq } of entries) place.set(pod, Math.min(seq, place.get(pod) ?? seq));
  return Object.fromEntries(place);
}

/** One page of history. It ends where a replica's own page does, so that no entry is passed over. */
export function mergeHistory(
  pages: readonly Result<"history">[],
  { limit = 100, before }: { readonly limit?: number | undefined; readonly before?: Place | undefined },
): { readonly entries: readonly Entry[]; readonly before?: Place } {
  const all = byTime(pages.map(({ entries }) => entries));
  const ends = pages.flatMap(({ entries: [first], before }) =>
    first && before !== undefined ? all.indexOf(first) : [],
  );
  const start = Math.max(0, all.length - limit, ...ends);
  const entries = all.slice(start);
  return start > 0 || ends.length > 0 ? { entries, before: placeBefore(entries, before) } : { entries };
}

/** A run is in one replica's history, and those that it caused may be in another's. */
export function mergeRun(answers: readonly Result<"run">[]): Result<"run"> {
  return {
    ...answers.find(({ summary, record }) => summary ?? record),
    causedBy: answers.flatMap(({ causedBy }) => causedBy),
    caused: answers.flatMap(({ caused }) => caused),
  };
}

/** The counts of all replicas, second by second. */
export function mergeStats(answers: readonly Result<"stats">[]): Result<"stats"> {
  const controllers = new Map<string, Map<number, Sample>>();
  for (const { name, samples } of answers.flatMap((answer) => answer.controllers)) {
    const seconds = controllers.get(name) ?? new Map<number, Sample>();
    controllers.set(name, seconds);
    for (const sample of samples) seconds.set(sample.time, add(sample, seconds.get(sample.time)));
  }
  const sorted = (seconds: Map<number, Sample>) => [...seconds.values()].sort((a, b) => a.time - b.time);
  return { controllers: [...controllers].map(([name, seconds]) => ({ name, samples: sorted(seconds) })) };
}

function add(sample: Sample, other: Sample | undefined): Sample {
  if (!other) return sample;
  return {
    time: sample.time,
    runs: sample.runs + other.runs,
    errors: sample.errors + other.errors,
    totalDuration: sample.totalDuration + other.totalDuration,
    maxDuration: Math.max(sample.maxDuration, other.maxDuration),
    waiting: sample.waiting + other.waiting,
  };
}

/** The answer of the shard that has the object, or else of the one that knows most. `answers` is not empty. */
export function mergeExplanations(answers: readonly [Explanation, ...Explanation[]]): Explanation {
  const rank = ({ presence, otherShard }: Explanation): number =>
    presence === "left-out" && otherShard !== undefined
      ? 2
      : ["selected", "left-out", "", "absent", "unknown"].indexOf(presence);
  return answers.reduce((best, answer) => (rank(answer) < rank(best) ? answer : best));
}

/** What another shard has said of an object, with why its own has said nothing. */
export function unattended(answer: Explanation, replicas: readonly Replica[]): Explanation {
  const { otherShard, causes } = answer;
  const [first] = replicas;
  const cause =
    first?.pod === undefined
      ? { message: `This replica runs the shard ${first?.shard}.` }
      : replicas.some(({ shard = DEFAULT_SHARD }) => shard === otherShard)
        ? { message: `No Pod of the shard ${otherShard} answers.` }
        : {
            message: `No Pod runs the shard ${otherShard}.`,
            fix: "Deploy that shard, or assign the object to one that runs.",
          };
  return { ...answer, causes: [...causes, { chain: [], ...cause }] };
}

/** Of each object, the account with the latest run. An object that was made again is told of as it is now. */
export function latestOfEach(details: readonly ObjectDetail[]): ObjectDetail[] {
  const latest = new Map<string, ObjectDetail>();
  for (const detail of details) {
    const key = JSON.stringify([detail.controller, detail.object.namespace, detail.object.name]);
    const other = latest.get(key);
    if (!other || (detail.last?.ended ?? 0) > (other.last?.ended ?? 0)) latest.set(key, detail);
  }
  return [...latest.values()];
}
