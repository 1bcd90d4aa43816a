import { SCHEMA } from "../input/fields.ts";
import type { OpenApiSchema } from "../input/index.ts";

// The API server knows `uniqueItems`, and those that only the linter looks at, only to refuse them.
const isAllowed = (keyword: string) =>
  SCHEMA.fields.has(keyword) && !Object.hasOwn(SCHEMA.linted, keyword) && keyword !== "uniqueItems";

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
    return [...this.#left.keys()].find((keyword) => !isAllowed(keyword));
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
