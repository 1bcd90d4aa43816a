import type { Webhook } from "@trimtab/core";
import { checkOptionNames, isJsonObject } from "@trimtab/core/json";
import type { ConversionDefinition } from "@trimtab/core/webhook";

/** What `checkRoundTrips` takes. A path is written `spec.ports[*].tls`, and any key of a map is `*`. */
export interface RoundTripOptions {
  /** How many objects to generate for each pair of versions: 100 by default. */
  readonly runs?: number;
  /** The same seed gives the same objects. It is 1 by default, so that a test does not come and go. */
  readonly seed?: number;
  /** By version, its fields that another has no place for. Any other field that needs the annotation fails. */
  readonly annotated?: Readonly<Record<string, readonly string[]>>;
  /** By version and path, the values to choose from where chance would not find a valid one. */
  readonly values?: Readonly<Record<string, Readonly<Record<string, readonly unknown[]>>>>;
}

const OPTIONS: Record<keyof RoundTripOptions, true> = {
  runs: true,
  seed: true,
  annotated: true,
  values: true,
};

/**
 * Generates valid objects of each version, and converts each to every other version and back. It needs no cluster.
 * Resolves to the fields of each version that were seen to survive only in the annotation.
 *
 * @throws Error with a small object for which a function throws, the result does not fit its version's schema, or a
 * field is lost that `annotated` does not list.
 */
export async function checkRoundTrips(
  conversion: Webhook,
  options: RoundTripOptions = {},
): Promise<Record<string, string[]>> {
  if (!isJsonObject(conversion) || conversion.type !== "conversion") {
    throw new TypeError("checkRoundTrips takes what defineConversion returned.");
  }
  const definition = conversion as unknown as ConversionDefinition;
  const versions = [...definition.schemas.keys()];
  checkOptionNames(options, OPTIONS, "checkRoundTrips");
  const { runs = 100, seed = 1, annotated = {}, values = {} } = options;
  if (!Number.isInteger(runs) || runs < 1) throw new TypeError("runs must be a whole number from 1.");
  if (!Number.isInteger(seed)) throw new TypeError("seed must be a whole number.");
  const stray = Object.keys({ ...annotated, ...values }).find((name) => !versions.includes(name));
  if (stray !== undefined) {
    throw new TypeError(`annotated and values go by version (${versions.join(", ")}), and ${stray} is none.`);
  }
  const lists: unknown[] = [
    ...Object.values(annotated),
    ...Object.values(values).flatMap((it) => Object.values(it)),
  ];
  if (!lists.every(Array.isArray)) {
    throw new TypeError('Write annotated as { v1: ["spec.a"] }, and values as { v1: { "spec.a": [1, 2] } }.');
  }

  const { checkVersion } = await import("./trips.ts");
  const settings = { runs, seed, annotated, values };
  return Object.fromEntries(
    versions.map((version) => [version, checkVersion(definition, version, settings)]),
  );
}
