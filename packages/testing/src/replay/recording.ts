// What a record says was asked and answered.
import { ApiError } from "@trimtab/core";
import { type ApiRequest, keyFor, kindId } from "@trimtab/core/client";
import { isJsonObject, toWire } from "@trimtab/core/json";
import type { ErrorInfo, RecordedRead, RecordedWrite, RunRecord, Target } from "@trimtab/protocol";
import { matches } from "./marks.ts";

/** What a read asks. */
export type Question = Pick<RecordedRead, "call" | "target" | "labels" | "fields">;

/** Names an object, or with no name a list, across the kinds of one cluster. */
export function placeOf({ apiVersion, kind, namespace, name = "", subresource }: Target): string {
  return `${kindId({ apiVersion, kind })} ${keyFor(namespace, name)}${subresource ? ` ${subresource}` : ""}`;
}

/** The calls of a record, each of which answers once. */
export class Recording {
  readonly #reads: readonly RecordedRead[];
  readonly #writes: readonly RecordedWrite[];
  readonly #used = new Set<object>();

  constructor({ reads, writes }: Pick<RunRecord, "reads" | "writes">) {
    this.#reads = reads;
    this.#writes = writes;
  }

  /** The next answer to a question, or the last one again. */
  answerTo({ call, target, labels = "", fields = "" }: Question): RecordedRead | undefined {
    const answers = this.#reads.filter(
      (read) =>
        read.call === call &&
        placeOf(read.target) === placeOf(target) &&
        (read.labels ?? "") === labels &&
        (read.fields ?? "") === fields,
    );
    const answer = answers.find((read) => !this.#used.has(read)) ?? answers.at(-1);
    if (answer) this.#used.add(answer);
    return answer;
  }

  /** Whether a recorded list holds all that a question could find. */
  covers({ target, labels = "", fields = "" }: Question): boolean {
    return this.#reads.some(
      (read) =>
        (read.call === "list" || (read.call === "client" && read.target.name === undefined)) &&
        kindId(read.target) === kindId(target) &&
        [undefined, target.namespace].includes(read.target.namespace) &&
        ["", labels].includes(read.labels ?? "") &&
        ["", fields].includes(read.fields ?? "") &&
        !read.error &&
        !read.omitted,
    );
  }

  /**
   * The write that the server refused, if this one is the same. One that succeeded later is refused once. A lost
   * race counts only for `ctx.client`, since the runtime would just try again.
   */
  refusalOf({ call, verb, target, body }: Write): RecordedWrite | undefined {
    const writes = this.#writesTo(target).filter((write) => write.call === call);
    // The runtime answered such a refusal by clearing the way, which takes the managedFields that a record lacks.
    const wasOvercome = (write: RecordedWrite, index: number): boolean =>
      call === "apply" && write.outcome === "failed" && writes[index + 1]?.verb === "patch";
    const earlier = writes.filter((write, index) => write.verb === verb && !wasOvercome(write, index));
    const refusal = earlier.find(
      (write) =>
        (write.outcome === "failed" || (write.outcome === "conflict" && call === "client")) &&
        (!this.#used.has(write) || write === earlier.at(-1)) &&
        (verb === "delete" || isSameBody(body, write.body)),
    );
    const success = earlier.find((write) => write.outcome === "written" && !this.#used.has(write));
    if (!refusal || (success && earlier.indexOf(success) < earlier.indexOf(refusal))) return undefined;
    this.#used.add(refusal);
    return refusal;
  }

  /** The next write of this sort that the server took, or had no need of. */
  successOf({ call, verb, target }: Write, isDryRun: boolean): RecordedWrite | undefined {
    const success = this.#writesTo(target).find(
      (write) => write.call === call && write.verb === verb && write.result && !this.#used.has(write),
    );
    if (success && !isDryRun) this.#used.add(success);
    return success;
  }

  /** The next run of the same command in the same container, or the last one again. */
  execOf({ target, body }: Write): RecordedWrite | undefined {
    const runs = this.#writesTo(target).filter((write) => matches(body, write.body));
    const run = runs.find((write) => !this.#used.has(write)) ?? runs.at(-1);
    if (run) this.#used.add(run);
    return run;
  }

  #writesTo(target: Target): RecordedWrite[] {
    return this.#writes.filter((write) => placeOf(write.target) === placeOf(target));
  }
}

/** A write, in the words of a record. */
export type Write = Pick<RecordedWrite, "call" | "verb" | "target" | "body">;

/** Whether a body is the recorded one, apart from what must differ between two runs. */
export function isSameBody(body: unknown, recorded: unknown): boolean {
  return matches(timeless(body), timeless(recorded));
}

function timeless(body: unknown): unknown {
  const steps = Array.isArray(body)
    ? body.filter(
        (step) => !isJsonObject(step) || (step.op !== "test" && step.path !== "/metadata/resourceVersion"),
      )
    : body;
  return JSON.parse(
    JSON.stringify(steps ?? null, (key, value: unknown) =>
      key === "lastTransitionTime" ? undefined : value,
    ),
  );
}

/** A recorded failure as it was thrown. */
export function errorFrom(info: ErrorInfo, request: ApiRequest): Error {
  const { name, message, stack: _stack, ...fields } = toWire(info);
  if (name !== "ApiError") return Object.assign(new Error(message), { name });
  const { code, reason, causes, retryAfter, kindMissing, transient } = fields as Partial<ApiError>;
  const details = { code, reason: reason ?? "Unknown", causes, retryAfter, kindMissing, transient };
  return Object.assign(new ApiError(request, "", details), { message });
}
