// Status is changed in memory during a run, and turned into one patch at its end. No I/O.
import {
  checkConditionType,
  checkReason,
  conditionsFor,
  type ConditionState,
  KSTATUS_TYPES,
  LONGEST_MESSAGE_BYTES,
  mergeConditions,
} from "../definition/conditions.ts";
import type { ConditionInput } from "../definition/context.ts";
import type { ControllerDefinition } from "../definition/definition.ts";
import type { Result } from "../definition/outcome.ts";
import { safeText } from "../events/serialize.ts";
import type { Edit } from "../json/diff.ts";
import { equal, extended, isJsonObject } from "../json/value.ts";
import type { Redactor } from "../redaction/redactor.ts";
import type { Condition, KubeObject } from "../resource/kind.ts";
import { statusEdits, statusEntries } from "../resource/status-edits.ts";

type Rules = Pick<ControllerDefinition, "managesStatus" | "condition">;

/** What one run wants its object's status to be. */
export class StatusDraft {
  /** The generation of the version that the handler was given. */
  generation: number | undefined;
  readonly #rules: Rules;
  readonly #redactor: Redactor;
  readonly #fields = new Map<string, unknown>();
  readonly #conditions = new Map<string, ConditionState | null>();
  #noted: [string, ConditionState | null][] = [];
  #isWithdrawn = false;

  constructor(rules: Rules, redactor: Redactor) {
    this.#rules = rules;
    this.#redactor = redactor;
  }

  /** Whether the run has said anything about status. */
  get touched(): boolean {
    return this.#fields.size + this.#conditions.size > 0;
  }

  setFields(fields: object): void {
    const entries = statusEntries(fields, this.#rules.managesStatus, "ctx.setStatus");
    for (const [name, value] of entries) this.#fields.set(name, value);
  }

  setCondition(input: ConditionInput): void {
    const { condition, managesStatus } = this.#rules;
    const { type } = input;
    checkConditionType(type);
    if (type === condition || (KSTATUS_TYPES.includes(type) && (managesStatus || condition === "Ready"))) {
      throw new TypeError(
        `ctx.setCondition cannot set ${type}: it follows from how the run ends. Return, return ctx.wait(…) or throw.`,
      );
    }
    if (input.status === null) return void this.#conditions.set(type, null);
    if (!["True", "False", "Unknown"].includes(input.status)) {
      throw new TypeError(
        `The status of condition ${type} must be the text "True", "False" or "Unknown", or null.`,
      );
    }
    this.#put({
      type,
      status: input.status,
      reason: checkReason(input.reason),
      message: input.message ?? "",
    });
  }

  /** Sets a condition of the runtime's own, or with `null` removes it. It follows those of the run's end. */
  note(type: string, state: Omit<ConditionState, "type"> | null): void {
    this.#noted.push([type, state && { type, ...state }]);
  }

  /** Drops what the handler has drafted, and has the run's end say nothing. The status stays that of the last run. */
  withdraw(): void {
    this.clear();
    this.#isWithdrawn = true;
  }

  /** Adds what the run's end says, if this controller reports it in a condition. */
  conclude(result: Result): void {
    const { condition, managesStatus } = this.#rules;
    const changes = condition === undefined || this.#isWithdrawn ? [] : conditionsFor(condition, result);
    for (const [type, state] of [...changes, ...this.#noted]) {
      if (state) this.#put(state);
      else this.#conditions.set(type, null);
    }
    if (changes.length > 0 && managesStatus && condition === "Ready" && this.generation !== undefined) {
      this.#fields.set("observedGeneration", this.generation);
    }
  }

  /** Forgets everything, after the server has refused it, so that the refusal itself can be reported. */
  clear(): void {
    this.#fields.clear();
    this.#conditions.clear();
    this.#noted = [];
    this.#isWithdrawn = false;
  }

  /** The edits that bring `object` in line with the draft. None if it is. */
  edits(object: KubeObject & { status?: unknown }, now: Date): Edit[] {
    const current = ((isJsonObject(object.status) && object.status.conditions) || []) as Condition[];
    // Only now is it known what the run has read and made, so each run words a message the same.
    this.#redactor.vouchFor([...this.#fields.values()]);
    const conditions = [...this.#conditions].map(
      ([type, state]) => [type, state && this.#redacted(state)] as const,
    );
    const merged = mergeConditions(current, new Map(conditions), now);
    return statusEdits(
      object,
      equal(merged, current) ? this.#fields : [...this.#fields, ["conditions", merged]],
    );
  }

  #redacted(state: ConditionState): ConditionState {
    const message = safeText(state.message, this.#redactor, LONGEST_MESSAGE_BYTES);
    return { ...state, message: message.replace(/\p{Cs}/gu, "\ufffd") };
  }

  #put(state: ConditionState): void {
    // Not every foreign kind's conditions have this field, and the server refuses one that it does not know.
    const observedGeneration = this.#rules.managesStatus ? this.generation : undefined;
    this.#conditions.set(
      state.type,
      extended(state, {
        message: String(state.message),
        ...(observedGeneration !== undefined && { observedGeneration }),
      }),
    );
  }
}
