import type { ExecResult } from "@trimtab/core";
import { checkOptionNames, isJsonObject } from "@trimtab/core/json";
import type { RunRecord } from "@trimtab/protocol/record";
import type { Given } from "./given.ts";

/** What to replay: a `record`, or an `object` written by hand. */
export type ReplayOptions = (
  | {
      /** The path of a saved record, or a record from a `run-ended` event. */
      readonly record: string | URL | RunRecord;
      readonly object?: undefined;
    }
  | {
      /** The object to reconcile. With a `deletionTimestamp`, it is finalized. */
      readonly object: Given;
      readonly record?: undefined;
    }
) & {
  /** Other objects in the cluster, and values that the record hides. By default in the object's namespace. */
  readonly objects?: readonly Given[];
  /** Like `objects`, for children that an earlier run has made. */
  readonly children?: readonly Given[];
  /** Answers `ctx.exec`. Where it gives `undefined`, the record does. */
  readonly exec?: (call: {
    readonly pod: string;
    readonly namespace: string;
    readonly container: string | undefined;
    readonly argv: readonly string[];
  }) => Partial<ExecResult> | undefined;
  /** The time. By default the recorded one, or the present. */
  readonly now?: Date;
  /** Lets the handler use the network. */
  readonly network?: boolean;
};

const OPTIONS: Record<keyof ReplayOptions, true> = {
  record: true,
  object: true,
  objects: true,
  children: true,
  exec: true,
  now: true,
  network: true,
};

/** Throws for options that make no sense. */
export function checkOptions(options: ReplayOptions): void {
  if (!isJsonObject(options) || (options.record === undefined) === (options.object === undefined)) {
    throw new TypeError('replay needs either { record: "path" } or { object: given(Kind, { … }) }.');
  }
  checkOptionNames(options, OPTIONS, "replay");
  const { object, objects = [], children = [], now } = options;
  const isGiven = (value: unknown): boolean => isJsonObject(value) && Array.isArray(value.bodies);
  if (object && !(isGiven(object) && !object.isAll && object.cluster === undefined)) {
    throw new TypeError("replay's object must be one object: given(Kind, { metadata: { name }, … }).");
  }
  if (![objects, children].every((list) => Array.isArray(list) && list.every(isGiven))) {
    throw new TypeError("replay's objects and children are lists of what given(Kind, …) returns.");
  }
  if (options.exec !== undefined && typeof options.exec !== "function") {
    throw new TypeError('replay\'s exec must be a function, such as ({ argv }) => ({ stdout: "…" }).');
  }
  if (now !== undefined && !(now instanceof Date && Number.isFinite(now.getTime()))) {
    throw new TypeError("replay's now must be a valid Date.");
  }
}
