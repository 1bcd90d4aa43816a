// Reads the server's account of a failure, and takes out of it what must not reach a log.

import { isJsonObject, type JsonObject } from "../json/value.ts";
import type { ApiErrorCause } from "./errors.ts";
import type { ApiRequest } from "./request.ts";
import { sentSecrets } from "./sent-secrets.ts";

const LONGEST_MESSAGE = 4000;
const LONGEST_FOREIGN_MESSAGE = 200;
const MOST_CAUSES = 100;
// Hiding a shorter value wherever it stands would hide ordinary words, and so give it away.
const SHORTEST_SECRET = 4;

/** A failure as the server, or a proxy before it, told it. */
export interface Status {
  readonly code: number;
  readonly reason: string;
  readonly message: string;
  readonly causes: ApiErrorCause[];
  readonly retryAfter: number | undefined;
  /** The object that it speaks of, which may be the namespace. */
  readonly subject: { readonly resource?: string; readonly name?: string };
}

/** An answer that is no success. `body` is parsed if it was JSON. */
export interface Refusal {
  readonly code: number;
  readonly body: unknown;
  readonly retryAfter?: string;
  /** The header that was sent, in case a proxy quotes it. */
  readonly authorization?: string;
}

/** Makes sense of a refusal, whether or not it is a Kubernetes `Status`. */
export function readStatus(request: ApiRequest, { code, body, retryAfter, authorization }: Refusal): Status {
  const clean = cleaner(request, authorization);
  const status = isJsonObject(body) ? body : {};
  const details = isJsonObject(status.details) ? status.details : {};
  const causes: unknown[] = Array.isArray(details.causes) ? details.causes.slice(0, MOST_CAUSES) : [];
  const phrase = process.getBuiltinModule("node:http").STATUS_CODES[code] ?? "Unknown";
  return {
    code,
    reason: word(status.reason) ?? (code === 500 ? "InternalError" : phrase.replace(/\W/g, "")),
    message: clean(status.message) ?? clean(body, LONGEST_FOREIGN_MESSAGE) ?? phrase,
    causes: causes.filter(isJsonObject).map((cause) => ({
      reason: word(cause.reason),
      field: clean(cause.field),
      message: clean(cause.message),
    })),
    retryAfter: parseRetryAfter(retryAfter, details),
    subject: { resource: word(details.kind), name: word(details.name) },
  };
}

/** A function that makes the server's words about a request short enough, and safe, to show. */
export function cleaner(
  request: ApiRequest,
  authorization: string | undefined,
): (text: unknown, longest?: number) => string | undefined {
  // The longest go first, since one may hold another.
  const secrets = [...new Set([authorization?.replace(/^\S+ /, "") ?? "", ...sentSecrets(request)])]
    .filter(Boolean)
    .sort((one, other) => other.length - one.length);
  return (text, longest = LONGEST_MESSAGE) =>
    typeof text === "string" && text ? cut(redact(text, secrets), longest) : undefined;
}

// Programs compare these, so they are not redacted: a Secret's value may be "Found".
function word(value: unknown): string | undefined {
  return typeof value === "string" && value ? cut(value, LONGEST_FOREIGN_MESSAGE) : undefined;
}

function parseRetryAfter(header: string | undefined, { retryAfterSeconds }: JsonObject): number | undefined {
  if (!header) return typeof retryAfterSeconds === "number" ? retryAfterSeconds * 1000 : undefined;
  const delay = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(delay) ? undefined : Math.max(0, delay);
}

function redact(text: string, secrets: readonly string[]): string {
  // For a patch that it cannot decode, the server quotes the whole patched object.
  let clean = text.replace(/Invalid value: "(?:\{|\[|map\[)[^"\\]*(?:\\.[^"\\]*)*"/g, "Invalid value");
  // For an apply, it prints the value that has the wrong type.
  clean = clean.replace(/, got &(?:value\.\w+)?\{.*/g, "");
  for (const secret of secrets) {
    clean =
      secret.length >= SHORTEST_SECRET
        ? clean.replaceAll(secret, "[redacted]")
        : clean.replaceAll(`value: "${secret}"`, 'value: "[redacted]"');
  }
  return clean.trim();
}

function cut(text: string, longest: number): string {
  return text.length > longest ? `${text.slice(0, longest)}…` : text;
}
