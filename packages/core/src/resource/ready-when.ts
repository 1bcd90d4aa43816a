// What a kind's definition says about when its objects are ready. Objects are plain JSON, which is copied, saved
// and replayed, so the rule is found by an object's own apiVersion and kind, and holds for the whole process.
import type { Kind, KubeObject } from "./kind.ts";
import { DefinitionError, type Problem } from "./names.ts";

/** The type of a condition that must be true, a test of the object, or `"exists"` for a kind with no status. */
export type ReadyWhen<TObject = KubeObject> =
  "exists" | (string & {}) | ((object: TObject) => boolean | undefined);

type Named = Pick<Kind, "apiVersion" | "kind">;

const CONDITION_TYPE = /^([-a-z0-9.]+\/)?[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$/;

const rules = new Map<string, ReadyWhen<never>>();

const statusless = new Set<string>();

const keyOf = ({ apiVersion, kind }: Named) => `${apiVersion} ${kind}`;

/** What is wrong with a definition's `readyWhen`. */
export function readyWhenProblems(rule: unknown): Problem[] {
  if (rule === undefined || rule === "exists" || typeof rule === "function") return [];
  // "Exists" would be a condition that never comes.
  if (typeof rule === "string" && CONDITION_TYPE.test(rule) && !/^exists?$/i.test(rule)) return [];
  const message =
    `${typeof rule === "string" ? JSON.stringify(rule) : "It"} is not valid. Give a condition's type, such as ` +
    '"Ready", a function that takes the object and returns true or false, or "exists".';
  return [{ path: "readyWhen", message }];
}

/**
 * Notes a kind's rule. A definition that has none leaves an earlier one in force.
 *
 * @throws DefinitionError if the kind has another, since an object does not tell which definition fetched it.
 */
export function setReadyWhen(kind: Named, rule: ReadyWhen<never> | undefined): void {
  if (rule === undefined) return;
  const earlier = rules.get(keyOf(kind));
  // By their text, since a module that is evaluated again makes new functions.
  if (earlier !== undefined && String(earlier) !== String(rule)) {
    const other = typeof earlier === "string" ? JSON.stringify(earlier) : "a different function";
    const message =
      `Another definition of ${keyOf(kind)} has ${other}, and isReady can follow only one. ` +
      "Define the kind once, and test the object yourself where you need something else.";
    throw new DefinitionError(kind.kind, [{ path: "readyWhen", message }]);
  }
  rules.set(keyOf(kind), rule);
}

/** Notes that a kind's CRD has no place for a status, so that there is none to wait for. */
export function setStatusless(kind: Named): void {
  statusless.add(keyOf(kind));
}

/** The rule of an object's kind, if it has one. */
export function readyWhenOf(object: KubeObject): ReadyWhen | undefined {
  const key = keyOf(object);
  return (rules.get(key) as ReadyWhen | undefined) ?? (statusless.has(key) ? "exists" : undefined);
}
