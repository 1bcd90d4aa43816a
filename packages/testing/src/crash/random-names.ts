// Names that Kubernetes or the operator makes up anew in each run, wherever they turn up.
import type { KubeObject } from "@trimtab/core";
import { valueAt } from "@trimtab/core/json";
import type { Snapshot } from "./snapshot.ts";

/** Replaces what is random in a text with a word in angle brackets. */
export type Mask = (text: string) => string;

const UID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
const TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)/g;
// Kubernetes spells the endings of generated names, and revision hashes, with these. So is "https" spelled.
const SCRAMBLED = /(?<![a-z0-9])[bcdfghjklmnpqrstvwxz2456789]{5,10}(?![a-z0-9])/g;
const WORD = /[a-z0-9]([a-z0-9.-]*[a-z0-9])?/g;

/** What the cluster assigns to an object, and an operator may copy to another. */
const ASSIGNED = [
  { kind: "Pod", path: ["spec", "nodeName"], mask: "<node>" },
  { kind: "Pod", path: ["status", "podIP"], mask: "<address>" },
  { kind: "Service", path: ["spec", "clusterIP"], mask: "<address>" },
  { kind: "PersistentVolumeClaim", path: ["spec", "volumeName"], mask: "<volume>" },
];

/** Learns from two undisturbed runs: a name that only one of them has is taken to be random. */
export class RandomNames {
  readonly #fixedLabels: ReadonlySet<string>;
  readonly #randomKinds: ReadonlySet<string | undefined>;
  readonly #fixedWords: ReadonlySet<string>;

  constructor(first: readonly Snapshot[], second: readonly Snapshot[]) {
    const inBoth = (find: (snapshot: Snapshot) => string[]) => {
      const others = new Set(second.flatMap(find));
      return new Set(first.flatMap(find).filter((it) => others.has(it)));
    };
    this.#fixedLabels = inBoth(({ objects, namespace }) => objects.map((it) => labelOf(it, namespace)));
    this.#fixedWords = inBoth(
      ({ objects, outside }) => JSON.stringify([objects, outside]).match(SCRAMBLED) ?? [],
    );
    this.#randomKinds = new Set(
      first.flatMap(({ objects, namespace }) =>
        objects.filter((it) => !this.#fixedLabels.has(labelOf(it, namespace))).map(({ kind }) => kind),
      ),
    );
  }

  /** Without `bySpelling`, it leaves the words that only look random. */
  maskFor({ namespace, objects }: Snapshot, { bySpelling = true } = {}): Mask {
    const names = objects
      .filter((it) => this.#randomKinds.has(it.kind) && !this.#fixedLabels.has(labelOf(it, namespace)))
      .map(({ metadata }) => metadata.name)
      .sort((a, b) => b.length - a.length);
    const assigned = new Map(
      ASSIGNED.flatMap(({ kind, path, mask }) =>
        objects.filter((it) => it.kind === kind).map((it) => [valueAt(it, path), mask] as const),
      ),
    );
    return (text) => {
      const rest = names
        .reduce((rest, name) => rest.replaceAll(name, "<random>"), text)
        .replace(WORD, (word) => assigned.get(word) ?? word);
      // What is left names something that is gone or is not compared, such as the volume of a Pod's token.
      return masked(rest, namespace).replace(SCRAMBLED, (word) =>
        !bySpelling || this.#fixedWords.has(word) ? word : "<random>",
      );
    };
  }
}

function masked(text: string, namespace: string): string {
  return text.replaceAll(namespace, "<namespace>").replace(UID, "<uid>").replace(TIME, "<time>");
}

function labelOf({ kind, metadata }: KubeObject, namespace: string): string {
  return `${kind} ${masked(metadata.name, namespace)}`;
}
