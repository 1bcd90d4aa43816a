import type { PatchOperation } from "@trimtab/protocol/record";

// A patch can be as large as its object, and an entry is sent to every client that follows.
const LARGEST_VALUES = 32 * 1024;

/** Every step of an admission's patch, but without the values for which there is no room. */
export function withinBudget(patch: readonly PatchOperation[]): PatchOperation[] {
  let room = LARGEST_VALUES;
  return patch.map((step) => {
    const size = JSON.stringify(step.value ?? null).length;
    if (size > room) return { op: step.op, path: step.path };
    room -= size;
    return step;
  });
}
