import type { JsonPatch } from "@trimtab/core/client";
import { clone, equal, isJsonObject, type Path, setAt, valueAt } from "@trimtab/core/json";

/** A copy of a document after an RFC 6902 patch, or `undefined` if the patch does not fit it. */
export function patched<T>(original: T, patch: JsonPatch): T | undefined {
  const document = clone(original);
  for (const step of patch) {
    const path = pathIn(document, step.path);
    const from = "from" in step ? pathIn(document, step.from) : undefined;
    const value = clone("value" in step ? step.value : from && valueAt(document, from));
    const current = valueAt(document, path);
    if (step.op === "test") {
      // The server takes an absent field for null.
      if (!equal(current ?? null, value)) return undefined;
    } else if (step.op === "remove" || step.op === "replace") {
      if (current === undefined) return undefined;
      setAt(document, path, value);
    } else {
      if (from && step.op === "move") setAt(document, from, undefined);
      const [parent, index] = [valueAt(document, path.slice(0, -1)), path.at(-1)];
      if (value === undefined) return undefined;
      if (Array.isArray(parent) && typeof index === "number") parent.splice(index, 0, value);
      else if (isJsonObject(parent)) setAt(document, path, value);
      else return undefined;
    }
  }
  return document;
}

function pathIn(document: unknown, pointer: string): Path {
  const path: (string | number)[] = [];
  for (const text of pointer.split("/").slice(1)) {
    const parent = valueAt(document, path);
    const index = Array.isArray(parent) ? (text === "-" ? parent.length : Number(text)) : undefined;
    path.push(index ?? text.replaceAll("~1", "/").replaceAll("~0", "~"));
  }
  return path;
}
