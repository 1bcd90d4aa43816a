// Manifests that go by their schema, so that they get past its types and reach its bounds, patterns and rules.
import { fitsFormat, regexOf } from "@trimtab/crd/grammar";
import type { OpenApiSchema } from "@trimtab/crd/input";
import fc from "fast-check";

export type Json = Record<string, unknown>;

/** A schema, and the way to it. `0` stands for a list's item. */
export interface Site {
  readonly schema: OpenApiSchema;
  readonly path: readonly (string | 0)[];
}

const WORDS = [
  ...[
    "a",
    "b",
    "web",
    "",
    "Web",
    "a.example.com",
    "*.example.com",
    "example.com/a",
    "/",
    "/a",
    "/a/../b",
    "/a//b",
  ],
  ...[
    "a b",
    "-a",
    "a_b",
    "é😀",
    "1",
    "0",
    "10%",
    "5s",
    "1h",
    "0s",
    "100ms",
    "1Gi",
    "500m",
    "*",
    "a\n",
    "192.0.2.1",
  ],
  ...[
    "2001:db8::1",
    "https://example.com",
    "ssh://example.com/a",
    "2030-01-31T12:00:00Z",
    "2030-01-31",
    "YQ==",
  ],
];
const STRANGERS = [null, true, 0, -1, 1.5, "", "text", [], ["a"], [null], {}, { a: 1 }];

const isJson = (value: unknown): value is Json =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const below = (schema: OpenApiSchema, step: string | 0) =>
  (step === 0 ? schema.items : (schema.properties?.[step] ?? schema.additionalProperties)) as OpenApiSchema;

/** The schema and all below it. */
export function sitesOf(schema: OpenApiSchema, path: Site["path"] = []): Site[] {
  const steps: (string | 0)[] = Object.keys(schema.properties ?? {});
  if (schema.items) steps.push(0);
  if (typeof schema.additionalProperties === "object") steps.push("key");
  return [{ schema, path }, ...steps.flatMap((step) => sitesOf(below(schema, step), [...path, step]))];
}

/** Makes and changes values. The same seed gives the same ones. */
export class Mutator {
  readonly #draws: Iterator<number>;
  readonly #root: OpenApiSchema;
  readonly #words: string[];
  /** The sites, grouped so that the few with rules are chosen as often as the many without. */
  readonly #groups: Site[][];

  constructor(root: OpenApiSchema, seed: number) {
    this.#draws = (function* () {
      for (let batch = 0; ; batch++)
        yield* fc.sample(fc.noBias(fc.nat()), { seed: seed * 9973 + batch, numRuns: 2000 });
    })();
    this.#root = root;
    const sites = sitesOf(root).filter(
      ({ path }) => path[0] && !/^(apiVersion|kind|metadata)$/.test(path[0]),
    );
    const ruled = sites.filter(({ schema }) => schema["x-kubernetes-validations"]);
    const text = JSON.stringify(ruled.map(({ schema }) => schema["x-kubernetes-validations"]));
    this.#words = [...new Set([...WORDS, ...(text.match(/(?<=')[\w/.%#*-]+(?=')/g) ?? [])])];
    const bounded = sites.filter(({ schema }) =>
      Object.keys(schema).some((key) => /^(m..[A-Zi]|enum|patt|...Of|x-)/.test(key)),
    );
    this.#groups = [sites, ruled, bounded].filter((group) => group.length > 0);
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.#draws.next().value % choices.length]!;
  }

  #oneIn(times: number): boolean {
    return this.#draws.next().value % times === 0;
  }

  /** A value that mostly fits the schema's own keywords, with optional fields down to `depth`. */
  example(schema: OpenApiSchema, depth = 0): unknown {
    if (schema.enum) return this.pick(schema.enum);
    if (schema["x-kubernetes-int-or-string"] && this.#oneIn(2)) return this.pick([0, 1, 80]);
    if (schema.type === "boolean") return this.#oneIn(2);
    if (schema.type === "integer" || schema.type === "number")
      return (schema.minimum ?? 0) + this.pick([0, 1, 2]);
    if (schema.type === "array") {
      const length = Math.max(schema.minItems ?? 0, depth > 0 ? this.pick([0, 1, 1, 2, 2, 3]) : 1);
      return Array.from({ length: Math.min(length, schema.maxItems ?? length) }, () =>
        this.example(schema.items!, depth),
      );
    }
    if (schema.type === "object") {
      const all = schema.properties
        ? Object.keys(schema.properties)
        : below(schema, "key")?.type
          ? ["key", "a"]
          : [];
      const chance = Math.max(2, Math.ceil(all.length / 4));
      const names = all.filter(
        (name) => schema.required?.includes(name) || (depth > 0 && this.#oneIn(chance)),
      );
      const fields = Object.fromEntries(
        names.map((name) => [name, this.example(below(schema, name), depth - 1)]),
      );
      return schema["x-kubernetes-embedded-resource"] ? { ...fields, apiVersion: "v1", kind: "Pod" } : fields;
    }
    const { pattern, format = "", minLength = 0, maxLength = Infinity } = schema;
    const fitting = this.#words.filter(
      (word) =>
        word.length >= minLength &&
        word.length <= maxLength &&
        fitsFormat(format, word) !== false &&
        (!pattern || regexOf(pattern)!.matcher(word).find()),
    );
    return this.pick(this.#oneIn(2) ? fitting.slice(0, 3) : fitting) ?? "a";
  }

  /** A value at or just past one of the schema's limits. */
  #edge(schema: OpenApiSchema, current: unknown): unknown {
    const near = (...limits: (number | undefined)[]) =>
      (this.pick(limits.filter((limit) => limit !== undefined)) ?? 1) + this.pick([-1, 0, 1]);
    const count = (...limits: (number | undefined)[]) => Math.max(0, Math.min(near(...limits), 5000));
    if (schema.type === "integer" || schema.type === "number") {
      return near(
        schema.minimum,
        schema.maximum,
        schema.multipleOf,
        this.pick([0, 1.5, 2 ** 31, -(2 ** 31)]),
      );
    }
    if (schema.type === "array") {
      const length = Math.min(count(schema.minItems, schema.maxItems), 70);
      return this.#oneIn(2) && Array.isArray(current)
        ? [...current, ...current]
        : Array.from({ length }, () => this.example(schema.items!));
    }
    if (isJson(current))
      return {
        ...current,
        [this.pick([...Object.keys(current).map((name) => `${name}s`), "extra", "constructor"])]: "a",
      };
    return this.#oneIn(2)
      ? this.pick(this.#words)
      : this.pick(["a", "😀"]).repeat(count(schema.minLength, schema.maxLength));
  }

  /** A copy with a change at the path, and whatever it takes to get there. `undefined` removes a field. */
  graft(
    value: unknown,
    path: Site["path"],
    change: (current: unknown) => unknown,
    schema = this.#root,
  ): unknown {
    const [step, ...rest] = path;
    if (step === undefined) return change(value);
    if (step === 0) {
      const list = Array.isArray(value) && value.length > 0 ? value : (this.example(schema) as unknown[]);
      return [this.graft(list[0], rest, change, schema.items) ?? null, ...list.slice(1)];
    }
    const { [step]: current, ...others } = isJson(value) ? value : (this.example(schema) as Json);
    const changed = this.graft(current, rest, change, below(schema, step));
    return changed === undefined ? others : { ...others, [step]: changed };
  }

  /** The manifest with one change, and now and then more. */
  mutate(manifest: Json): Json {
    const { path, schema } = this.pick(this.pick(this.#groups));
    const change = this.pick<(current: unknown) => unknown>([
      () => this.example(schema, 1),
      () => this.example(schema, 2),
      () => this.example(schema, 3),
      (current) => this.#edge(schema, current ?? this.example(schema)),
      (current) => this.#edge(schema, current ?? this.example(schema, 1)),
      () => this.pick([undefined, null, this.pick(STRANGERS), this.pick(STRANGERS)]),
    ]);
    const mutated = this.graft(manifest, path, change) as Json;
    return this.#oneIn(4) ? this.mutate(mutated) : mutated;
  }
}
