// A generated password differs between any two runs. What counts is that it stays, and that its copies agree.
import { isJsonObject, valueAt } from "@trimtab/core/json";
import { describeWay, formatPath } from "@trimtab/protocol/record";
import type { Mask, RandomNames } from "./random-names.ts";
import { CLUSTER, type Found, type Snapshot } from "./snapshot.ts";

/** One value of a Secret. Its `place` is the same in each run. */
interface Value {
  readonly place: string;
  readonly cluster: string | undefined;
  readonly secret: string;
  readonly path: string;
  readonly text: string;
}

/** What stands for a generated value. */
export const GENERATED = "<generated>";

const REFERENCES = ["secret", "secretRef", "secretKeyRef"];

/** Learns from two undisturbed runs which values of Secrets are generated. */
export class GeneratedValues {
  readonly #names: RandomNames;
  readonly #isIgnored: (path: string) => boolean;
  readonly #places = new Set<string>();

  constructor(
    [first, second]: readonly [readonly Snapshot[], readonly Snapshot[]],
    names: RandomNames,
    isIgnored: (path: string) => boolean,
  ) {
    this.#names = names;
    this.#isIgnored = isIgnored;
    for (const [step, one] of first.entries()) {
      const other = second[step] ?? one;
      const twins = new Map(this.#valuesIn(other).map(({ place, text }) => [place, text]));
      // The shortest come first, so that an address with a password in it counts as a copy of that password.
      for (const { place, text } of this.#valuesIn(one).sort((a, b) => a.text.length - b.text.length)) {
        const twin = twins.get(place);
        if (twin === undefined || twin === text) continue;
        // A port or a short password is spelled like a random name in some runs, and not in others.
        const exact = { bySpelling: false };
        if (this.maskFor(one, exact)(text) !== this.maskFor(other, exact)(twin)) this.#places.add(place);
      }
    }
  }

  /** Masks names too. A copy of a value that has since been replaced is left, and so is a difference. */
  maskFor(snapshot: Snapshot, options?: { bySpelling: boolean }): Mask {
    const maskNames = this.#names.maskFor(snapshot, options);
    const values = this.#generatedIn(snapshot).sort((a, b) => b.text.length - a.text.length);
    return (given) =>
      maskNames(
        values.reduce(
          (rest, { text }) => rest.replaceAll(text, GENERATED).replaceAll(btoa(text), GENERATED),
          given,
        ),
      );
  }

  /** One line for each value that was replaced, though it had lasted a step or a Pod may have read it. */
  regenerated(expected: Snapshot, actual: Snapshot): string[] {
    // Within one run a Secret is known by its name. Several with random names share a place.
    const textIn = (snapshot: Snapshot | undefined, { cluster, secret, path }: Value) =>
      snapshot &&
      this.#valuesIn(snapshot).find(
        (it) => it.cluster === cluster && it.secret === secret && it.path === path,
      )?.text;
    const { previous, atCrash } = actual;
    return this.#generatedIn(actual).flatMap((value) => {
      const { place, cluster, secret, text } = value;
      const [before, crashed] = [textIn(previous, value), textIn(atCrash, value)];
      const shouldStay = this.#generatedIn(expected).some(
        (it) => it.place === place && it.text === textIn(expected.previous, it),
      );
      if (shouldStay && before !== undefined && before !== text) return [`${place} was generated again`];
      if (!shouldStay && before === text) return [`${place} should have been generated again`];
      const user = atCrash?.objects.find(
        (it) => it[CLUSTER] === cluster && refersTo(valueAt(it, ["spec"]), secret),
      );
      if (!user || [undefined, before, text].includes(crashed)) return [];
      return [`${place} was generated again, though ${user.kind} ${user.metadata.name} already used it`];
    });
  }

  #generatedIn(snapshot: Snapshot): Value[] {
    return this.#valuesIn(snapshot).filter(({ place }) => this.#places.has(place));
  }

  #valuesIn(snapshot: Snapshot): Value[] {
    const mask = this.#names.maskFor(snapshot);
    return snapshot.objects
      .filter(({ kind }) => kind === "Secret")
      .flatMap(
        ({ metadata: { name }, data = {}, [CLUSTER]: cluster }: Found & { data?: Record<string, string> }) =>
          Object.entries(data).map(([key, encoded]) => {
            const path = formatPath(["data", key]);
            const place = `Secret ${mask(name)}${describeWay(cluster)}: ${path}`;
            return { place, cluster, secret: name, path, text: atob(encoded) };
          }),
      )
      .filter(({ path, text }) => text !== "" && !this.#isIgnored(`Secret.${path}`));
  }
}

function refersTo(value: unknown, secret: string): boolean {
  if (Array.isArray(value)) return value.some((item) => refersTo(item, secret));
  if (!isJsonObject(value)) return false;
  return Object.entries(value).some(
    ([key, member]) =>
      (key === "secretName" && member === secret) ||
      (REFERENCES.includes(key) && valueAt(member, ["name"]) === secret) ||
      refersTo(member, secret),
  );
}
