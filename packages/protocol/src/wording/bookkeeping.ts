// The fields that change with every write, or that the writer did not set, and so tell a reader nothing.
import type { RecordedWrite } from "../record/index.ts";

/** What a write has both in a record and in a plan. */
export type ShownWrite = Omit<RecordedWrite, "at" | "duration">;

const ALWAYS = [
  ["metadata", "resourceVersion"],
  ["metadata", "generation"],
  ["metadata", "uid"],
  ["metadata", "creationTimestamp"],
  ["metadata", "managedFields"],
  ["metadata", "annotations", "trimtab.dev/applied"],
  ["metadata", "annotations", "trimtab.dev/sensitive"],
];

const INVENTORY = ".trimtab.dev/inventory";

/** The paths to leave out when a write is shown. */
export function bookkeepingOf({ call, effect, target }: ShownWrite): readonly (readonly string[])[] {
  // The status that comes back from such a write is another controller's work.
  const leavesStatus = !target.subresource && (call === "apply" || effect !== "updated");
  return leavesStatus ? [...ALWAYS, ["status"]] : ALWAYS;
}

/** Whether a write only changes the annotation in which an object lists the kinds and the clusters of its children. */
export function isInventoryWrite(write: ShownWrite): boolean {
  const changes = write.changes?.filter(
    ({ path }) => !ALWAYS.some(([, field]) => path.length === 2 && path[1] === field),
  );
  const names = (changes ?? []).flatMap(({ path: [, field, name], before, after = before }) =>
    field !== "annotations" ? [""] : name === undefined ? Object.keys(after ?? {}) : [String(name)],
  );
  return write.call === "finalizer" && names.length > 0 && names.every((name) => name.endsWith(INVENTORY));
}
