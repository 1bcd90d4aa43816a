import type { ApplyOptions, BodyOf, Condition, Kind, KubeObject, RunOutcome } from "@trimtab/core";
import type { RecordedEvent, RecordedLog } from "@trimtab/protocol/record";

/** What a replayed run did, and how it ended. */
export interface Replayed {
  readonly outcome: RunOutcome;
  readonly reason: string;
  readonly message: string;
  /** What was thrown, if the run failed or stalled. */
  readonly error: unknown;
  /** The handler's writes, in the order in which they were sent. */
  readonly writes: readonly ReplayedWrite[];
  /** The object's status afterwards, without its conditions. */
  readonly status: Readonly<Record<string, unknown>>;
  /** Its conditions, by type. */
  readonly conditions: Readonly<Record<string, Condition>>;
  /** The calls of `ctx.event`. */
  readonly events: readonly RecordedEvent[];
  readonly logs: readonly Pick<RecordedLog, "level" | "message" | "fields">[];
  /** The milliseconds until the run that `ctx.requeueAfter` or `ctx.wait` asked for. */
  readonly timer: number | undefined;
  /** The body that was last applied for a child, if any. For one of `ctx.cluster`, give that cluster's name. */
  readonly applied: <K extends Kind>(
    kind: K,
    name: string,
    options?: { readonly cluster?: string },
  ) => BodyOf<K> | undefined;
}

/** One write that a handler asked for. An apply counts even if it would have changed nothing. */
export interface ReplayedWrite {
  /** Such as `apply ConfigMap shop/home` or `client.create Job shop/backup`. */
  readonly summary: string;
  /** The method of `ctx`. `apply` stands for `applyAll` too. */
  readonly call: "apply" | "create" | "patch" | "delete" | "prune" | "exec" | "portForward" | "client";
  readonly kind: string;
  readonly namespace: string | undefined;
  readonly name: string;
  /** For a call through `ctx.cluster`: `secret/NAME` or `serviceaccount/NAME`. */
  readonly cluster?: string;
  /** As the handler gave it, for `apply`, `create` and `client`. For `patch`, the JSON patch that was sent. For `exec`, `{ command, container }`. */
  readonly body?: unknown;
  /** Of an apply. */
  readonly options?: ApplyOptions;
  /** The object afterwards. Absent for a deletion, and for a write that was refused. */
  readonly result?: KubeObject;
}
