// One call of an admission handler, up to what it decided.
import { describeObject, formatPath, type ObjectRef, type SourceLine } from "@trimtab/protocol/record";
import type { Client } from "../client/client.ts";
import type { Log } from "../events/log.ts";
import type { EventStream } from "../events/stream.ts";
import { callAs, loggedSuspect } from "../events/suspects.ts";
import { diff, type Edit } from "../json/diff.ts";
import { clone, type Path, toWire } from "../json/value.ts";
import { callerOf } from "../record/source.ts";
import type { Redactor } from "../redaction/redactor.ts";
import type { Problem } from "../resource/names.ts";
import { isResource } from "../resource/resource.ts";
import { Abort } from "../time/signal.ts";
import type { AdmissionContext, AdmissionDefinition } from "./definition.ts";
import { allowanceOf } from "./patience.ts";
import type { AdmissionRequest } from "./review.ts";

/** What the handlers of an operator share. */
export interface HandlerHost {
  readonly events: EventStream;
  clientFor(namespace: string | undefined, signal: AbortSignal, redactor: Redactor): Client;
}

/** One request to one handler. */
export interface Call {
  readonly definition: AdmissionDefinition;
  readonly handler: "mutate" | "validate";
  readonly request: AdmissionRequest;
  readonly ref: ObjectRef;
  /** This request's own. */
  readonly redactor: Redactor;
}

/** What a handler decided. */
export interface Verdict {
  readonly problems: Problem[];
  readonly warnings: string[];
  edits: Edit[];
  /** The line that denied first. */
  source?: SourceLine | undefined;
  /** It threw, or ran out of time. */
  failure?: { error: unknown };
}

/** Calls the handler. It never rejects, and resolves in time even if the handler hangs. */
export async function decide(call: Call, host: HandlerHost): Promise<Verdict> {
  const { definition, handler, request, ref, redactor } = call;
  const { kind, timeoutSeconds } = definition;
  const deadline = performance.now() + allowanceOf(definition);
  const verdict: Verdict = { problems: [], warnings: [], edits: [] };
  const lifetime = new Abort();
  const ctx = contextOf(call, host, verdict, lifetime);
  const check = () =>
    isResource(kind) && request.operation !== "DELETE" ? kind.parse(request.object) : undefined;
  let timer: NodeJS.Timeout | undefined;
  let parsed: ReturnType<typeof check>;
  try {
    if (handler === "validate") parsed = check();
    if (parsed?.valid === false) verdict.problems.push(...parsed.problems);
    const object = parsed?.valid
      ? parsed.object
      : handler === "mutate"
        ? clone(request.object)
        : request.object;
    const suspect = () => loggedSuspect(`${handler} of ${describeObject(ref)}`, host.events, () => redactor);
    let returned: unknown = callAs(suspect, () => definition.handlers[handler]?.(object, ctx));
    if (returned instanceof Promise) {
      const late = new Promise<never>((_, reject) => {
        timer = setTimeout(() => {
          const advice = "Pass ctx.signal to whatever it waits for, or raise the webhook's timeout";
          const error = new Error(`${handler} did not answer within ${timeoutSeconds} s. ${advice}`);
          reject(error);
          lifetime.abort(error);
        }, deadline - performance.now());
      });
      returned = await Promise.race([returned, late]);
    }
    checkReturned(handler, returned, object);
    if (handler === "mutate") verdict.edits = diff(request.object, toWire(object));
  } catch (error) {
    // A handler trusts its types, so an object that breaks them is the likelier cause of a TypeError. Any other
    // error must be told: a mutation that fails has often yet to fill in a required field.
    if (handler === "mutate" && error instanceof TypeError) parsed = unlessThrown(check);
    if (!(error instanceof TypeError) || parsed?.valid !== false) verdict.failure = { error };
    else if (handler === "mutate") verdict.problems.push(...parsed.problems);
  } finally {
    clearTimeout(timer);
  }
  // A handler that hung may still call deny or warn.
  return { ...verdict, problems: [...verdict.problems], warnings: [...verdict.warnings] };
}

// A schema runs its author's refinements, which may throw too.
function unlessThrown<T>(compute: () => T): T | undefined {
  try {
    return compute();
  } catch {
    return undefined;
  }
}

// In other frameworks the result is the verdict. Ignoring one would admit what its author meant to refuse.
function checkReturned(handler: Call["handler"], returned: unknown, given: object): void {
  if (returned === undefined || returned === given) return;
  const fix = handler === "mutate" ? "Change the draft in place" : "Call ctx.deny(path, message) to refuse";
  throw new TypeError(`${handler} returned a value, which means nothing. ${fix}, and return nothing`);
}

function contextOf(call: Call, host: HandlerHost, verdict: Verdict, lifetime: Abort): AdmissionContext {
  const { operation, oldObject, userInfo, dryRun, namespace } = call.request;
  const { events } = host;
  function deny(path: string | Path, message: string): void {
    if (typeof message !== "string") {
      throw new TypeError('ctx.deny takes a field and a message: ctx.deny("spec.size", "must be even")');
    }
    verdict.problems.push({ path: typeof path === "string" ? path : formatPath(path), message });
    if (events.detailed) verdict.source ??= callerOf(deny);
  }
  return {
    operation,
    oldObject: oldObject ?? undefined,
    user: userInfo,
    dryRun,
    deny,
    warn: (message) => void verdict.warnings.push(String(message)),
    get signal() {
      return lifetime.native;
    },
    get client() {
      return host.clientFor(namespace, lifetime.native, call.redactor);
    },
    get log() {
      const log = events.log({ redactor: call.redactor });
      const own = { webhook: call.definition.name, object: describeObject(call.ref) };
      const at = (level: keyof Log) => (message: string, fields?: object) =>
        log[level](message, { ...(fields instanceof Error ? { error: fields } : fields), ...own });
      return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
    },
  };
}
