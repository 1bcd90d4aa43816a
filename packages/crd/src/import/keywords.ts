import type { OpenApiSchema } from "../input/index.ts";

const KNOWN = new Set(
  [
    "type title description example externalDocs default nullable enum format pattern minLength maxLength",
    "items minItems maxItems minimum maximum exclusiveMinimum exclusiveMaximum multipleOf properties required",
    "additionalProperties minProperties maxProperties allOf anyOf oneOf not x-kubernetes-validations",
    "x-kubernetes-int-or-string x-kubernetes-preserve-unknown-fields x-kubernetes-embedded-resource",
    "x-kubernetes-list-type x-kubernetes-list-map-keys x-kubernetes-map-type",
  ].flatMap((line) => line.split(" ")),
);

// The API server stores these even when they are false or empty. Any other keyword is then as good as absent.
const KEPT_EMPTY = ["default", "example", "additionalProperties"];

/** The keywords of one schema that Zod has not yet been found to say. What is left goes to `k8s.openApi()`. */
export class Keywords {
  readonly #left: Map<string, unknown>;

  constructor(schema: OpenApiSchema) {
    const isEmpty = (value: unknown) =>
      value === false || value === "" || (Array.isArray(value) && value.length === 0);
    this.#left = new Map(
      Object.entries(schema).filter(
        ([keyword, value]) => value !== undefined && (KEPT_EMPTY.includes(keyword) || !isEmpty(value)),
      ),
    );
  }

  /** A keyword that no CRD may have, if there is one. */
  get unknown(): string | undefined {
    return [...this.#left.keys()].find((keyword) => !KNOWN.has(keyword));
  }

  /** What is left, if anything. */
  get rest(): Record<string, unknown> | undefined {
    return this.#left.size > 0 ? Object.fromEntries(this.#left) : undefined;
  }

  /** Gives a keyword's value, which the caller now has to express. */
  take<Keyword extends keyof OpenApiSchema>(keyword: Keyword): OpenApiSchema[Keyword] {
    const value = this.#left.get(keyword);
    this.#left.delete(keyword);
    return value as OpenApiSchema[Keyword];
  }

  /** Notes what Zod writes of its own accord. If the schema has anything else, that is left to override it. */
  implied(keyword: keyof OpenApiSchema, value: unknown): void {
    const wanted = this.#left.get(keyword);
    if (JSON.stringify(wanted) === JSON.stringify(value)) this.#left.delete(keyword);
    else this.#left.set(keyword, wanted);
  }
}
