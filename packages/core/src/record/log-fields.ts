// What a run's line in the log says beyond its outcome. The log outlasts the Pod, and more people read it than a
// record, so it names objects and fields and never a value. No I/O.
import { describeCauses } from "@trimtab/protocol/cause";
import {
  type Cause,
  describeObject,
  describeSome,
  formatPath,
  type ObjectRef,
} from "@trimtab/protocol/record";
import { cut } from "../events/serialize.ts";
import { isJsonObject, type Path } from "../json/value.ts";
import type { Redactor } from "../redaction/redactor.ts";
import type { KubeObject } from "../resource/kind.ts";
import { changesOf, type TracedWrite } from "./trace.ts";

/** The most writes of one run that are kept for its line. */
export const MOST_LOGGED_WRITES = 20;
const MOST_PATHS = 8;
const LONGEST_BYTES = 512;

/** A run, with the writes that the server accepted. */
export interface LoggedRun {
  readonly subject: ObjectRef;
  readonly causes: readonly Cause[];
  readonly writes: readonly TracedWrite[];
  /** How many more writes there were. */
  readonly omitted: number;
}

/** `cause`, and `changed` with an entry for each object, such as `Deployment web: spec.replicas`. */
export function logFieldsOf(
  { subject, causes, writes, omitted }: LoggedRun,
  redactor: Redactor,
): { cause: string; changed?: string[] } {
  const byObject = new Map<string, Set<string>>();
  for (const write of writes) {
    // The server chooses the name of what has only a `generateName`.
    const {
      kind,
      namespace,
      name = (write.result as KubeObject | undefined)?.metadata?.name ?? "",
      cluster,
    } = write.place;
    const object = describeObject({
      kind: kind.kind,
      namespace: namespace === subject.namespace ? undefined : namespace,
      name,
      cluster,
    });
    const changes = byObject.get(object) ?? new Set();
    for (const change of changesIn(write)) changes.add(change);
    if (changes.size > 0) byObject.set(object, changes);
  }
  const shown = (text: string): string => cut(redactor.redactName(text), LONGEST_BYTES);
  const changed = [...byObject].map(([object, changes]) =>
    shown(`${object}: ${describeSome([...changes], MOST_PATHS)}`),
  );
  if (omitted > 0) changed.push(`and ${omitted} more ${omitted === 1 ? "write" : "writes"}`);
  const cause = shown(describeCauses(causes, subject));
  return changed.length > 0 ? { cause, changed } : { cause };
}

function changesIn(write: TracedWrite): string[] {
  const { effect, verb, place } = write;
  if (place.subresource && place.subresource !== "status") return [place.subresource];
  if (effect !== "updated") return [effect ?? verb];
  const changes = changesOf(write);
  if (!changes) return [place.subresource ?? "updated"];
  return changes.flatMap(({ path, after }) =>
    path.length === 1 && path[0] === "status" && isJsonObject(after)
      ? Object.keys(after).map((field) => formatPath(["status", field]))
      : formatPath(shortened(path)),
  );
}

// One new condition moves four fields, which would bury the others.
function shortened(path: Path): Path {
  return path[0] === "status" && path[1] === "conditions" ? path.slice(0, 2) : path;
}
