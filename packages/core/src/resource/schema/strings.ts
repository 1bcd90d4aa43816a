import { z } from "zod";
import { constrain, type OpenApiSchema } from "./openapi.ts";
import { quote, toRe2 } from "./pattern.ts";
import { refuse, type Place } from "./place.ts";

type FormatCheck = z.core.$ZodCheckStringFormatDef & Record<string, unknown>;

// Zod checks these by their pattern alone. The server's formats of the same names are looser, so the
// pattern goes into the CRD as well.
const BY_PATTERN = new Set([
  ...["regex", "lowercase", "uppercase", "email", "guid", "uuid", "ipv4", "cidrv4", "mac", "e164"],
  ...["datetime", "date", "time", "nanoid", "cuid", "cuid2", "ulid", "xid", "ksuid"],
]);

const SERVER_FORMATS = new Map([
  ["guid", "uuid"],
  ["uuid", "uuid"],
  ["ipv4", "ipv4"],
  ["cidrv4", "cidr"],
  ["date", "date"],
]);

// The server's "uri" also takes a bare path, an empty host and any port.
const URL_PATTERN = String.raw`^[A-Za-z][A-Za-z0-9+.-]*:([^/]|/[^/]|///[^/]|//([^/?#@]*@)?(\[[^\]]+\]|[^/?#@:\[]+)(:([0-5]?\d{0,4}|6[0-4]\d{3}|65[0-4]\d\d|655[0-2]\d|6553[0-5]))?([/?#]|$))`;

const HOST_LABEL = "[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?";

/** Adds a JavaScript regular expression to a string's schema. */
export function applyPattern(schema: OpenApiSchema, expression: RegExp, place: Place): void {
  const translation = toRe2(expression);
  if ("problem" in translation) refuse(place, translation.problem);
  else constrain(schema, "pattern", place.verbatim ? asWritten(expression) : translation.pattern);
}

// Only JavaScript's literals need a slash to be escaped.
function asWritten({ source }: RegExp): string {
  return source.replace(/\\./gs, (escape) => (escape === "\\/" ? "/" : escape));
}

/** Adds one of Zod's string formats, which include `.regex()` and `.startsWith()`. */
export function applyFormat(schema: OpenApiSchema, definition: z.core.$ZodCheckDef, place: Place): void {
  const check = definition as FormatCheck;
  switch (check.format) {
    case "starts_with":
      return constrain(schema, "pattern", `^${quote(String(check.prefix))}`);
    case "ends_with":
      return constrain(schema, "pattern", `${quote(String(check.suffix))}$`);
    case "includes":
      if (check.position) refuse(place, "A CRD cannot search from a position. Use .regex().");
      return constrain(schema, "pattern", quote(String(check.includes)));
    case "url":
      if (check.hostname || check.protocol || check.normalize) {
        refuse(
          place,
          String.raw`A CRD cannot take a URL apart. Use z.url().regex(/^https?:\/\//) or the like.`,
        );
      }
      setFormat(schema, "uri", place);
      return constrain(schema, "pattern", URL_PATTERN);
    case "hostname":
      schema.maxLength = Math.min(schema.maxLength ?? Infinity, 253);
      return constrain(schema, "pattern", `^${HOST_LABEL}(\\.${HOST_LABEL})*\\.?$`);
    case "ipv6":
      setFormat(schema, "ipv6", place);
      return;
    case "cidrv6":
      setFormat(schema, "cidr", place);
      return constrain(schema, "pattern", String.raw`:.*/(0|[1-9]\d*)$`);
    case "base64":
      return applyPattern(schema, z.regexes.base64, place);
    case "base64url":
      return applyPattern(schema, z.regexes.base64url, place);
  }

  // z.stringFormat(), z.hex() and z.hash() have a function, and a pattern too if that is all it tests.
  if (!check.pattern || !(BY_PATTERN.has(check.format) || "fn" in check)) {
    refuse(place, `The API server cannot check the format "${check.format}". Use z.string() with .regex().`);
    return;
  }
  const format = serverFormat(check);
  if (!(format && place.verbatim)) applyPattern(schema, check.pattern, place);
  if (format) setFormat(schema, format, place);
}

// Where a string has a format, the server's type check also lets a list through. No list fits these bounds.
function setFormat(schema: OpenApiSchema, format: string, { verbatim }: Place): void {
  Object.assign(schema, { format }, !verbatim && { minItems: 1, maxItems: 0 });
}

function serverFormat(check: FormatCheck): string | undefined {
  if (check.format === "email") return check.pattern === z.regexes.email ? "email" : undefined;
  // The server's "date-time" wants seconds and a zone.
  if (check.format === "datetime") return check.local || check.precision === -1 ? undefined : "date-time";
  return "fn" in check ? undefined : SERVER_FORMATS.get(check.format);
}
