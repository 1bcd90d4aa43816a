import { regexOf } from "../grammar/regex.ts";
import type { OpenApiSchema } from "../input/index.ts";

const LONGEST = 1000;

const FORMATS = new Map(
  Object.entries({
    "date-time": "2030-01-01T00:00:00Z",
    date: "2030-01-01",
    duration: "5m",
    uri: "https://example.com",
    email: "name@example.com",
    hostname: "example.com",
    ipv4: "192.0.2.1",
    ipv6: "2001:db8::1",
    cidr: "192.0.2.0/24",
    mac: "00:00:5e:00:53:01",
    byte: "ZXhhbXBsZQ==",
    uuid: "00000000-0000-4000-8000-000000000000",
    uuid4: "00000000-0000-4000-8000-000000000000",
  }),
);

// What the patterns of real CRDs mostly ask for.
const COMMON = ["1", "1Gi", "/", "1.0.0", "v1", "EXAMPLE", "Example", "0 0 * * *", ...FORMATS.values()];

/** A string of the schema's format and length that, if a common one does, matches its pattern. */
export function stringFor(schema: OpenApiSchema, index: number): string {
  const { format = "", pattern, minLength = 0, maxLength = LONGEST } = schema;
  const suffix = index > 0 ? String(index + 1) : "";
  const word = "example".slice(0, Math.max(0, maxLength - suffix.length)) + suffix;
  const plain = FORMATS.get(format) ?? word.padEnd(Math.min(minLength, LONGEST), "x");
  const regex = pattern === undefined ? undefined : regexOf(pattern);
  const fits = (text: string) =>
    text.length >= minLength && text.length <= maxLength && regex?.matcher(text).find() !== false;
  return [plain, ...COMMON].find(fits) ?? plain;
}

/** The number nearest to 1 that is within the schema's bounds. */
export function numberFor(schema: OpenApiSchema, index: number): number {
  const { minimum = -Infinity, maximum = Infinity, multipleOf } = schema;
  const step = multipleOf ?? 1;
  const least = schema.exclusiveMinimum ? Math.floor(minimum / step) + 1 : Math.ceil(minimum / step);
  const most = schema.exclusiveMaximum ? Math.ceil(maximum / step) - 1 : Math.floor(maximum / step);
  if (least > most) return (minimum + maximum) / 2;
  return Math.min(Math.max(1, least) + index, most) * step + 0;
}
