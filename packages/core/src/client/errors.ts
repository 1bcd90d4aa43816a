import { describeWay } from "@trimtab/protocol/record";
import type { ApiRequest } from "./request.ts";

/** One of the server's objections to a request, usually about one field. */
export interface ApiErrorCause {
  readonly reason?: string;
  readonly field?: string;
  readonly message?: string;
}

/** What was asked, without the body. */
export interface RequestSummary {
  readonly verb: ApiRequest["verb"];
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string;
  readonly name?: string;
  readonly subresource?: string;
  /** For a call through `ctx.cluster`: `secret/NAME` or `serviceaccount/NAME`. */
  readonly cluster?: string;
}

/** What is known of a failure, besides the request and the words. */
export interface ApiErrorDetails {
  readonly code?: number;
  readonly reason: string;
  readonly causes?: readonly ApiErrorCause[];
  readonly retryAfter?: number;
  readonly kindMissing?: boolean;
  /** By default it follows from `code`. */
  readonly transient?: boolean;
}

/** A call to the API server that failed. It holds no credential and no request body. */
export class ApiError extends Error {
  override readonly name = "ApiError";
  /** The HTTP status, also of an error inside a watch. `undefined` when no answer came. */
  readonly code: number | undefined;
  /** The server's, such as `NotFound`, `Conflict` or `Invalid`. With no answer, `Unreachable` or `Timeout`. */
  readonly reason: string;
  /** The fields that the server objected to. */
  readonly causes: ApiErrorCause[];
  /** How many milliseconds the server asked us to wait. */
  readonly retryAfter: number | undefined;
  readonly request: RequestSummary;
  /** Whether the server does not serve the kind at all, as opposed to lacking one object. */
  readonly kindMissing: boolean;
  /** Whether the same call may succeed later with nothing changed: no answer, 401, 429 and 5xx. */
  readonly transient: boolean;

  /** The message is "Cannot VERB OBJECT: " and then `problem`. */
  constructor(request: ApiRequest, problem: string, details: ApiErrorDetails) {
    super(printable(`Cannot ${describe(request)}${describeWay(request.cluster)}: ${problem}`));
    const { code } = details;
    const { verb, kind, namespace, name, subresource, cluster } = request;
    this.code = code;
    this.reason = details.reason;
    this.causes = [...(details.causes ?? [])];
    this.retryAfter = details.retryAfter;
    this.request = {
      verb,
      apiVersion: kind.apiVersion,
      kind: kind.kind,
      ...(namespace !== undefined && { namespace }),
      ...(name !== undefined && { name }),
      ...(subresource !== undefined && { subresource }),
      ...(cluster !== undefined && { cluster }),
    };
    this.kindMissing = details.kindMissing ?? false;
    this.transient = details.transient ?? (code === undefined || code === 401 || code === 429 || code >= 500);
  }

  /** `JSON.stringify` would otherwise leave out the message. */
  toJSON(): object {
    const { name, message, code, reason, causes, retryAfter, request, kindMissing, transient } = this;
    return { name, message, code, reason, causes, retryAfter, request, kindMissing, transient };
  }
}

function describe({ verb, patchType, kind, namespace, name, subresource }: ApiRequest): string {
  const action = patchType === "apply" ? "apply" : verb;
  if (subresource === "exec") return `exec in ${kind.kind} ${namespace}/${name}`;
  if (subresource === "portforward") return `forward a port of ${kind.kind} ${namespace}/${name}`;
  if (name !== undefined) {
    const part = subresource ? `the ${subresource} of ` : "";
    return `${action} ${part}${kind.kind} ${namespace ? `${namespace}/` : ""}${name}`;
  }
  const what = verb === "list" || verb === "watch" ? kind.plural : kind.kind;
  if (namespace) return `${action} ${what} in namespace ${namespace}`;
  return `${action} ${what}${kind.scope === "Namespaced" ? " in all namespaces" : ""}`;
}

/** Names and the server's words end up on terminals, where a control character could pass for a command. */
export function printable(text: string): string {
  return text
    .replace(/\s*\n\s*/g, " ")
    .replace(/\p{Cc}/gu, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Whether the server has no such object, though it serves the kind. */
export function isAbsence(error: unknown): boolean {
  return error instanceof ApiError && error.reason === "NotFound" && !error.kindMissing;
}

/** Whether the server refused a request for lack of permission. */
export function isForbidden(error: unknown): error is ApiError {
  return error instanceof ApiError && error.code === 403;
}

/** The words of anything thrown by Node or a library. */
export function messageOf(thrown: unknown): string {
  // A failure to connect to each of a name's addresses has no message of its own.
  if (thrown instanceof AggregateError && !thrown.message) return messageOf(thrown.errors[0]);
  return thrown instanceof Error ? thrown.message : String(thrown);
}

/** The `code` of one of Node's errors, such as `ENOENT`. */
export function codeOf(thrown: unknown): string | undefined {
  return thrown instanceof Error && "code" in thrown && typeof thrown.code === "string"
    ? thrown.code
    : undefined;
}

/** Whether a write lost a race. A fight over a field's ownership has the same code, but does not pass. */
export function isConflict(error: unknown): boolean {
  return (
    error instanceof ApiError &&
    error.reason === "Conflict" &&
    !error.causes.some(({ reason }) => reason === "FieldManagerConflict")
  );
}

/** Whether a JSON patch did not fit the object. Unlike a failed validation, the answer names no field. */
export function isFailedTest(error: unknown): boolean {
  return error instanceof ApiError && error.code === 422 && error.causes.length === 0;
}
