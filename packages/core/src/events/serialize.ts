// Turns anything that a user logs or throws into bounded, redacted JSON. It never throws itself.
import { types } from "node:util";
import { CUT, type ErrorInfo, REDACTED } from "@trimtab/protocol/record";
import { isJsonObject, setMember, type JsonObject } from "../json/value.ts";
import type { Redactor } from "../redaction/redactor.ts";

const DEEPEST = 8;
const MOST_MEMBERS = 100;
const MOST_VALUES = 2000;
const LONGEST_TEXT = 16_384;
// How much of what will be cut off is searched too.
const REDACTED_BEYOND = 32_768;
// HTTP clients attach the request to their errors, headers and all.
const CREDENTIAL_FIELD = /^(authorization|proxy-authorization|cookie|set-cookie|_header)$/i;

/** Cuts text to at most `bytes` bytes of UTF-8, between characters, and marks the cut. */
export function cut(text: string, bytes: number): string {
  if (text.length * 3 <= bytes || Buffer.byteLength(text) <= bytes) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes - Buffer.byteLength(CUT)));
  return text.slice(0, read) + CUT;
}

/** Text that is safe to show. It is redacted before its last cut, since half a value is harder to find. */
export function safeText(text: string, redactor: Pick<Redactor, "redact">, bytes = LONGEST_TEXT): string {
  return cut(redactor.redact(cut(text, bytes + REDACTED_BEYOND)), bytes);
}

/** Any value as JSON. */
export function serialize(value: unknown, redactor: Redactor): unknown {
  const ancestors: object[] = [];
  let budget = MOST_VALUES;

  function visit(read: () => unknown): unknown {
    try {
      const current = read();
      if (--budget < 0) return "[cut]";
      if (typeof current !== "object" || current === null) return scalar(current, redactor);
      if (ancestors.includes(current)) return "[circular]";
      if (ancestors.length >= DEEPEST) return "[too deep]";
      ancestors.push(current);
      try {
        return composite(current);
      } finally {
        ancestors.pop();
      }
    } catch {
      return "[unreadable]";
    }
  }

  function composite(object: object): unknown {
    if (ArrayBuffer.isView(object) || types.isAnyArrayBuffer(object)) return `[${object.byteLength} bytes]`;
    if (types.isNativeError(object) || object instanceof Error) {
      return members(object, [
        ...new Set(["name", "message", "stack", "cause", "errors", ...Object.keys(object)]),
      ]);
    }
    if (types.isBoxedPrimitive(object)) return scalar(object.valueOf(), redactor);
    if (types.isSet(object) || types.isMap(object)) return items(object, object.size);
    if (Array.isArray(object))
      return isCredentialPair(object) ? [object[0], REDACTED] : items(object, object.length);
    const { toJSON } = object as { toJSON?: unknown };
    return typeof toJSON === "function"
      ? visit(() => toJSON.call(object))
      : members(object, Object.keys(object));
  }

  function items(collection: Iterable<unknown>, size: number): unknown[] {
    const shown: unknown[] = [];
    for (const item of collection) {
      if (shown.length === MOST_MEMBERS) return [...shown, `[${size - MOST_MEMBERS} more]`];
      shown.push(visit(() => item) ?? null);
    }
    return shown;
  }

  function members(object: object, keys: readonly string[]): JsonObject {
    const result: JsonObject = {};
    for (const key of keys.slice(0, MOST_MEMBERS)) {
      const shown = CREDENTIAL_FIELD.test(key) ? REDACTED : visit(() => (object as JsonObject)[key]);
      if (shown !== undefined) setMember(result, safeText(key, redactor), shown);
    }
    if (keys.length > MOST_MEMBERS) result["…"] = `[${keys.length - MOST_MEMBERS} more]`;
    return result;
  }

  return visit(() => value);
}

// Headers also come as a map, or as a list of names with their values.
function isCredentialPair(list: unknown[]): list is [string, unknown] {
  return list.length === 2 && typeof list[0] === "string" && CREDENTIAL_FIELD.test(list[0]);
}

function scalar(value: unknown, redactor: Redactor): unknown {
  switch (typeof value) {
    case "string":
      return safeText(value, redactor);
    case "number": {
      const text = redactor.redact(String(value));
      return Number.isFinite(value) && text === String(value) ? value : text;
    }
    case "bigint":
    case "symbol":
      return safeText(value.toString(), redactor);
    case "function":
      return "[function]";
    default:
      return value;
  }
}

/** Whatever was thrown, with a message that says something even when it was no `Error`. */
export function describeError(thrown: unknown, redactor: Redactor): ErrorInfo {
  const value = serialize(thrown, redactor);
  if (isJsonObject(value) && typeof value.name === "string" && typeof value.message === "string") {
    return { ...value, name: value.name, message: fullMessage(value) || value.name };
  }
  const shown = typeof value === "string" ? value : (JSON.stringify(value) ?? "undefined");
  return {
    name: "NotAnError",
    message: `${cut(shown, 2048)} (this was thrown, but is no Error: throw new Error(…) to get a stack trace)`,
  };
}

// Node's own errors say little themselves: "fetch failed", or nothing at all for a refused connection.
function fullMessage(error: unknown): string {
  if (!isJsonObject(error)) return "";
  const own = typeof error.message === "string" ? error.message : "";
  const inner = fullMessage(
    error.cause ?? (!own && Array.isArray(error.errors) ? error.errors[0] : undefined),
  );
  return own.includes(inner) ? own : [own, inner].filter(Boolean).join(": ");
}
