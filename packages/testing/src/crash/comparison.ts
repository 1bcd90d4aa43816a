// Compares what two runs of a scenario left, without all that differs between any two runs.
import type { KubeObject } from "@trimtab/core";
import {
  APPLIED_ANNOTATION,
  CONFIG_ANNOTATION,
  COPIES_ANNOTATION,
  NAMESPACE_ANNOTATION,
  REWRITTEN_ANNOTATION,
} from "@trimtab/core/description";
import { isJsonObject, type Path } from "@trimtab/core/json";
import { describeWay, formatPath } from "@trimtab/protocol/record";
import { isWithin } from "../path.ts";
import { GENERATED, GeneratedValues } from "./generated-values.ts";
import { RandomNames } from "./random-names.ts";
import { CLUSTER, type Snapshot } from "./snapshot.ts";

/** One object's values as JSON, by path. */
type Fields = ReadonlyMap<string, string>;

const COUNTERS = ["resourceVersion", "generation", "observedGeneration", "managedFields"];
// Digests of bodies that hold uids, marks that go only along with some writes, and a count of rollouts.
const ANNOTATIONS = [
  APPLIED_ANNOTATION,
  CONFIG_ANNOTATION,
  COPIES_ANNOTATION,
  NAMESPACE_ANNOTATION,
  REWRITTEN_ANNOTATION,
  "deployment.kubernetes.io/revision",
];
const ALLOCATED: Partial<Record<string, readonly string[]>> = {
  Service: ["clusterIP", "clusterIPs", "nodePort", "healthCheckNodePort"],
  Pod: ["nodeName", "hostIP", "hostIPs", "podIP", "podIPs", "containerID"],
};
// kubectl keeps a copy of what it applied in an annotation.
const SECRET_PLACES = ["data", "metadata.annotations"];
const LONGEST_VALUE = 200;

/** Finds the differences between snapshots of one scenario. */
export class Comparison {
  readonly #isIgnored: (path: string) => boolean;
  readonly #generated: GeneratedValues;

  /** Two undisturbed runs show what is random. */
  constructor(first: readonly Snapshot[], second: readonly Snapshot[], ignore: readonly string[]) {
    this.#isIgnored = (path) => ignore.some((ignored) => isWithin(path, ignored));
    this.#generated = new GeneratedValues([first, second], new RandomNames(first, second), this.#isIgnored);
  }

  /** One line for each object that is missing or extra, and for each value that differs. */
  differences(expected: Snapshot, actual: Snapshot): string[] {
    const [wanted, found] = [this.#normalise(expected), this.#normalise(actual)];
    const lines = [...new Set([...wanted.keys(), ...found.keys()])].flatMap((label) => {
      const [before, after] = [wanted.get(label), found.get(label)];
      if (!before || !after) return [`${label} ${before ? "is missing" : "should not exist"}`];
      return [...new Set([...before.keys(), ...after.keys()])]
        .filter((path) => before.get(path) !== after.get(path))
        .map((path) =>
          (kindIn(label) === "Secret" && SECRET_PLACES.some((place) => isWithin(path, place))) ||
          before.get(path)?.includes(GENERATED)
            ? `${label}: ${path} differs`
            : `${label}: ${path || "it"} is ${shown(after.get(path))}, and should be ${shown(before.get(path))}`,
        );
    });
    return [...this.#generated.regenerated(expected, actual), ...lines];
  }

  #normalise(snapshot: Snapshot): Map<string, Fields> {
    const { objects, outside } = snapshot;
    const mask = this.#generated.maskFor(snapshot);
    const fieldsOf = (kind: string, value: unknown): Fields =>
      new Map(
        [...leavesOf(value, [])]
          .filter(([path]) => kind === "outside" || !isVolatile(kind, path))
          .map(([path, leaf]) => {
            const isEncoded = kind === "Secret" && path[0] === "data";
            const plain = typeof leaf === "string" ? mask(isEncoded ? atob(leaf) : leaf) : leaf;
            return [mask(formatPath(path)), JSON.stringify(plain)] as const;
          })
          .filter(([path]) => !this.#isIgnored(`${kind}.${path}`)),
      );

    const all = objects
      .map((it) => ({
        label: `${it.kind} ${mask(it.metadata.name)}${describeWay(it[CLUSTER])}`,
        fields: fieldsOf(it.kind, ordered(it)),
      }))
      .map((it) => ({ ...it, order: JSON.stringify([it.label, ...it.fields]) }))
      .sort((a, b) => (a.order < b.order ? -1 : 1));
    const normal = new Map([["outside", fieldsOf("outside", outside ?? null)]]);
    for (const { label, fields } of all) {
      let unique = label;
      for (let count = 2; normal.has(unique); count++) unique = `${label} (${count})`;
      normal.set(unique, fields);
    }
    return normal;
  }
}

function kindIn(label: string): string {
  return label.split(" ", 1).join();
}

function* leavesOf(value: unknown, path: Path): Generator<[Path, unknown]> {
  const members = Array.isArray(value)
    ? [...value.entries()]
    : isJsonObject(value)
      ? Object.entries(value)
      : [];
  if (members.length === 0) yield [path, value];
  for (const [key, member] of members) yield* leavesOf(member, [...path, key]);
}

function isVolatile(kind: string, path: Path): boolean {
  const has = (names: readonly string[]) => path.some((part) => names.includes(String(part)));
  if (path.at(-2) === "annotations") return has(ANNOTATIONS);
  if (path[0] === "metadata") return has(COUNTERS);
  return (path[0] === "status" && has(COUNTERS)) || has(ALLOCATED[kind] ?? []);
}

// The order of these lists is that in which their items were written.
function ordered(object: KubeObject): unknown {
  const { metadata, status } = object as KubeObject & { status?: { conditions?: unknown } };
  const typeOf = (condition: unknown) => JSON.stringify(isJsonObject(condition) ? condition.type : "") ?? "";
  const conditions: unknown[] | undefined = Array.isArray(status?.conditions) ? status.conditions : undefined;
  return {
    ...object,
    metadata: { ...metadata, finalizers: [...(metadata.finalizers ?? [])].sort() },
    ...(conditions && {
      status: { ...status, conditions: [...conditions].sort((a, b) => typeOf(a).localeCompare(typeOf(b))) },
    }),
  };
}

function shown(json = "absent"): string {
  return json.length > LONGEST_VALUE ? `${json.slice(0, LONGEST_VALUE)}…` : json;
}
