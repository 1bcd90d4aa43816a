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
import { formatPath } from "@trimtab/protocol/record";
import { isWithin } from "../path.ts";
import type { Snapshot } from "./snapshot.ts";

/** One object's values as JSON, by path. */
type Fields = ReadonlyMap<string, string>;

const UID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
const TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)/g;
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
const ALLOCATED = ["clusterIP", "clusterIPs", "nodePort", "healthCheckNodePort"];
// kubectl keeps a copy of what it applied in an annotation.
const SECRET_PLACES = ["data", "metadata.annotations"];
const LONGEST_VALUE = 200;

/** Finds the differences between snapshots of one scenario. */
export class Comparison {
  readonly #ignore: readonly string[];
  readonly #fixedNames: ReadonlySet<string>;
  readonly #randomKinds: ReadonlySet<string>;

  /** A name that only one of two undisturbed runs has is taken to be random. */
  constructor(first: readonly Snapshot[], second: readonly Snapshot[], ignore: readonly string[]) {
    const namesIn = (snapshots: readonly Snapshot[]) =>
      snapshots.flatMap(({ objects, namespace }) => objects.map((object) => labelOf(object, namespace)));
    const [some, others] = [namesIn(first), new Set(namesIn(second))];
    this.#ignore = ignore;
    this.#fixedNames = new Set(some.filter((name) => others.has(name)));
    this.#randomKinds = new Set(some.filter((name) => !others.has(name)).map(kindIn));
  }

  /** One line for each object that is missing or extra, and for each value that differs. */
  differences(expected: Snapshot, actual: Snapshot): string[] {
    const [wanted, found] = [this.#normalise(expected), this.#normalise(actual)];
    return [...new Set([...wanted.keys(), ...found.keys()])].flatMap((label) => {
      const [before, after] = [wanted.get(label), found.get(label)];
      if (!before || !after) return [`${label} ${before ? "is missing" : "should not exist"}`];
      return [...new Set([...before.keys(), ...after.keys()])]
        .filter((path) => before.get(path) !== after.get(path))
        .map((path) =>
          kindIn(label) === "Secret" && SECRET_PLACES.some((place) => isWithin(path, place))
            ? `${label}: ${path} differs`
            : `${label}: ${path || "it"} is ${shown(after.get(path))}, and should be ${shown(before.get(path))}`,
        );
    });
  }

  #normalise({ namespace, objects, outside }: Snapshot): Map<string, Fields> {
    const random = objects
      .filter((it) => this.#randomKinds.has(it.kind) && !this.#fixedNames.has(labelOf(it, namespace)))
      .map(({ metadata }) => metadata.name)
      .sort((a, b) => b.length - a.length);
    const mask = (text: string) =>
      masked(
        random.reduce((rest, name) => rest.replaceAll(name, "<random>"), text),
        namespace,
      );
    const fieldsOf = (kind: string, value: unknown): Fields =>
      new Map(
        [...leavesOf(value, [])]
          .filter(([path]) => kind === "outside" || !isVolatile(kind, path))
          .map(([path, leaf]) => {
            const isEncoded = kind === "Secret" && path[0] === "data" && typeof leaf === "string";
            return [mask(formatPath(path)), mask(JSON.stringify(isEncoded ? atob(leaf) : leaf))] as const;
          })
          .filter(([path]) => !this.#ignore.some((ignored) => isWithin(`${kind}.${path}`, ignored))),
      );

    const all = objects
      .map((it) => ({
        label: `${it.kind} ${mask(it.metadata.name)}`,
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

function masked(text: string, namespace: string): string {
  return text.replaceAll(namespace, "<namespace>").replace(UID, "<uid>").replace(TIME, "<time>");
}

function labelOf({ kind, metadata }: KubeObject, namespace: string): string {
  return `${kind} ${masked(metadata.name, namespace)}`;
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
  if (path[0] === "metadata" || path[0] === "status") return has(COUNTERS);
  return kind === "Service" && has(ALLOCATED);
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
