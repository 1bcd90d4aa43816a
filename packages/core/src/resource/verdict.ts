// The words in which readiness is judged. A status is someone else's JSON, so nothing here trusts its shape.
import { isJsonObject, type JsonObject } from "../json/value.ts";

/** Whether an object has become what its spec asks for. */
export interface Readiness {
  /** `failed` means that waiting is unlikely to help. */
  state: "ready" | "progressing" | "failed";
  /** One CamelCase word, fit for `ctx.wait`. */
  reason: string;
  /** A sentence, for people. */
  message: string;
}

/** The parts of an object that readiness looks at. */
export interface Observed {
  spec: JsonObject;
  status: JsonObject;
}

/** A verdict in our own words. */
export function verdict(state: Readiness["state"], reason: string, message: string): Readiness {
  return { state, reason, message };
}

/** A verdict in the words of a condition or a status, and in ours where it has none. */
export function quoting(source: JsonObject | undefined, fallback: Readiness): Readiness {
  const text = (value: unknown) => (typeof value === "string" && value !== "" ? value : undefined);
  return verdict(
    fallback.state,
    text(source?.reason) ?? fallback.reason,
    text(source?.message) ?? fallback.message,
  );
}

/** The value if it is an object, else an empty one. */
export function fields(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}

/** The objects in a list, or none if it is no list. */
export function entries(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isJsonObject) : [];
}

/** A count. The server leaves out one that is zero. */
export function count(value: unknown, absent = 0): number {
  return typeof value === "number" ? value : absent;
}

/** The condition of a type, if there is one, and if it has the given status. */
export function condition(
  status: JsonObject,
  type: string,
  value?: "True" | "False",
): JsonObject | undefined {
  const found = entries(status.conditions).find((entry) => entry.type === type);
  return value === undefined || found?.status === value ? found : undefined;
}
