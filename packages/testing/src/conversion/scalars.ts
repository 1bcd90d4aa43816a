// Strings and numbers that are likely to fit a schema. Whether they do is checked afterwards.
import type { OpenApiSchema } from "@trimtab/crd/input";
import fc, { type Arbitrary } from "fast-check";

const SMALL = 20;

const times = () =>
  fc
    .date({ min: new Date(0), max: new Date("2100-01-01"), noInvalidDate: true })
    .map((date) => date.toISOString());

const FORMATS = new Map<string | undefined, () => Arbitrary<string>>([
  ["date-time", times],
  ["date", () => times().map((time) => time.slice(0, 10))],
  ["duration", () => fc.nat(3600).map((seconds) => `${seconds}s`)],
  ["uuid", () => fc.uuid()],
  ["uuid4", () => fc.uuid({ version: 4 })],
  ["email", () => fc.emailAddress()],
  ["hostname", () => fc.domain()],
  ["uri", () => fc.webUrl()],
  ["ipv4", () => fc.ipV4()],
  ["ipv6", () => fc.ipV6()],
  ["cidr", () => fc.ipV4().map((address) => `${address}/32`)],
  ["byte", () => fc.base64String()],
]);

/** Text, by the schema's format, its pattern or its length. */
export function strings({ format, pattern, minLength = 0, maxLength }: OpenApiSchema): Arbitrary<string> {
  const sources = [FORMATS.get(format)?.(), pattern ? matching(pattern) : undefined].filter((it) => !!it);
  if (sources.length > 0) return fc.oneof(...sources);
  const length = { minLength, maxLength: Math.min(maxLength ?? Infinity, minLength + SMALL) };
  return fc.oneof(
    { withCrossShrink: true },
    fc.string(length),
    fc.string({ ...length, unit: "grapheme-composite" }),
  );
}

/** Numbers, of which many are small, so that rules which compare two fields often hold. */
export function numbers({ type, format, minimum, maximum, multipleOf }: OpenApiSchema): Arbitrary<number> {
  const largest = format === "int32" ? 2 ** 31 - 1 : Number.MAX_SAFE_INTEGER;
  const [low, high] = [Math.max(minimum ?? -largest, -largest), Math.min(maximum ?? largest, largest)];
  const step = multipleOf ?? 1;
  const [min, max] = [Math.max(Math.ceil(low / step), -largest), Math.min(Math.floor(high / step), largest)];
  const near = Math.min(Math.max(0, min), max);
  const ranges =
    min > max
      ? []
      : [
          { min: Math.max(min, near - SMALL), max: Math.min(max, near + SMALL) },
          { min, max },
        ];
  // Adding zero turns -0, which JSON does not have, into 0.
  const sources = ranges.map((range) => fc.integer(range).map((count) => count * step + 0));
  if (type === "number" || sources.length === 0) {
    sources.push(fc.double({ min: low, max: Math.max(low, high), noNaN: true }).map((value) => value + 0));
  }
  return fc.oneof({ withCrossShrink: true }, ...sources);
}

function matching(pattern: string): Arbitrary<string> | undefined {
  try {
    return fc.stringMatching(new RegExp(pattern.replace(/\\x\{/g, "\\u{"), "u"));
  } catch {
    // RE2 has syntax that JavaScript lacks. If plain text does not fit either, the user is asked for values.
    return undefined;
  }
}
