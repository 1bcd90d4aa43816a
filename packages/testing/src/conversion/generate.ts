// Objects as the API server would store them. Each part is checked where it is made, so that a rule on one small
// field does not throw away whole objects.
import { storedForm } from "@trimtab/core/webhook";
import type { OpenApiSchema } from "@trimtab/crd/input";
import fc, { type Arbitrary } from "fast-check";
import { misfitsOf } from "./fit.ts";
import { numbers, strings } from "./scalars.ts";

/** The values that the user gives for a field, if any. */
export type Given = (path: string) => readonly unknown[] | undefined;

const MOST_ATTEMPTS = 1000;
const MOST_ITEMS = 3;

const keys = fc.stringMatching(/^[a-z][a-z0-9]{0,5}$/);
const plain = fc.oneof(fc.boolean(), fc.integer(), fc.string());
const freeForm = fc.oneof(
  plain,
  fc.array(plain, { maxLength: 2 }),
  fc.dictionary(keys, plain, { maxKeys: 2, noNullPrototype: true }),
);

/** The path of a field below another. */
export function below(path: string, name: string): string {
  return path ? `${path}.${name}` : name;
}

/** The candidates in which `faultsOf` finds nothing. Unlike `filter`, it gives up in the end, and says why. */
export class Fitting<T> extends fc.Arbitrary<T> {
  readonly #candidates: Arbitrary<T>;
  readonly #faultsOf: (value: T) => string[];
  readonly #place: string;

  constructor(candidates: Arbitrary<T>, place: string, faultsOf: (value: T) => string[]) {
    super();
    this.#candidates = candidates;
    this.#faultsOf = faultsOf;
    this.#place = place;
  }

  generate(random: fc.Random, bias: number | undefined): fc.Value<T> {
    for (let attempt = 1; ; attempt++) {
      const candidate = this.#candidates.generate(random, bias);
      const [fault] = this.#faultsOf(candidate.value);
      if (fault === undefined) return candidate;
      if (attempt < MOST_ATTEMPTS) continue;
      throw new Error(
        `No valid ${this.#place} came of ${MOST_ATTEMPTS} attempts. The last was refused: ${fault}\n` +
          'Give valid ones in the option values, as in { v1: { "spec.schedule": ["0 * * * *"] } }.',
      );
    }
  }

  canShrinkWithoutContext(value: unknown): value is T {
    return this.#candidates.canShrinkWithoutContext(value) && this.#faultsOf(value).length === 0;
  }

  shrink(value: T, context: unknown): fc.Stream<fc.Value<T>> {
    return this.#candidates.shrink(value, context).filter((it) => this.#faultsOf(it.value).length === 0);
  }
}

/** Values that fit a schema, with its defaults filled in. */
export function valuesOf(schema: OpenApiSchema, path: string, given: Given): Arbitrary<unknown> {
  const own = given(path);
  const made = own ? fc.constantFrom(...own) : candidatesOf(schema, path, given);
  const candidates = schema.nullable && !own ? fc.option(made) : made;
  return new Fitting(
    candidates.map((value) => storedForm(value, schema as Parameters<typeof storedForm>[1])),
    path || "object",
    (value) => misfitsOf(value, schema),
  );
}

function candidatesOf(schema: OpenApiSchema, path: string, given: Given): Arbitrary<unknown> {
  const choices = schema.enum ?? schema.allOf?.find((part) => part.enum)?.enum;
  if (choices?.length) return fc.constantFrom(...choices);
  if (schema["x-kubernetes-int-or-string"]) {
    return fc.oneof(
      numbers(schema),
      strings(schema),
      fc.nat(100).map((share) => `${share}%`),
    );
  }
  switch (schema.type) {
    case "boolean":
      return fc.boolean();
    case "string":
      return strings(schema);
    case "integer":
    case "number":
      return numbers(schema);
    case "array": {
      const { items = {}, minItems = 0, maxItems = Infinity } = schema;
      const length = { minLength: minItems, maxLength: Math.min(maxItems, minItems + MOST_ITEMS) };
      return fc.array(valuesOf(items, `${path}[*]`, given), length);
    }
    case "object":
      return objectsOf(schema, path, given);
    default:
      return freeForm;
  }
}

function objectsOf(schema: OpenApiSchema, path: string, given: Given): Arbitrary<unknown> {
  const {
    properties = {},
    required = [],
    additionalProperties,
    minProperties = 0,
    maxProperties = Infinity,
  } = schema;
  const size = {
    minKeys: minProperties,
    maxKeys: Math.min(maxProperties, minProperties + MOST_ITEMS),
    noNullPrototype: true,
  };
  if (typeof additionalProperties === "object") {
    return fc.dictionary(keys, valuesOf(additionalProperties, below(path, "*"), given), size);
  }
  const fields = Object.entries(properties).map(
    ([name, field]) => [name, valuesOf(field, below(path, name), given)] as const,
  );
  const declared = fc.record(Object.fromEntries(fields), {
    requiredKeys: required.filter((name) => Object.hasOwn(properties, name)),
    noNullPrototype: true,
  });
  const unknown = schema["x-kubernetes-preserve-unknown-fields"]
    ? fc.dictionary(keys, freeForm, size)
    : fc.constant({});
  const identity = schema["x-kubernetes-embedded-resource"] && {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "sample" },
  };
  return fc.tuple(declared, unknown).map(([own, rest]) => ({ ...rest, ...identity, ...own }));
}
