// The cause that a change is told as. No I/O.
import { type Cause, formatPath } from "@trimtab/protocol/record";
import { idOf, refOf } from "../cache/key.ts";
import { authorsOf, changesBetween } from "../cache/managed-fields.ts";
import type { Change } from "../cache/overlay.ts";
import { extended } from "../json/value.ts";
import { MOST_DETAILS } from "../queue/cause.ts";
import type { Redactor } from "../redaction/redactor.ts";
import type { KubeObject } from "../resource/kind.ts";

/** The cause for a change. With `detailed`, it says which fields changed and who changed them. */
export function causeOf(
  type: Cause["type"],
  { previous, current }: Change<unknown>,
  detailed: boolean,
  cluster?: string,
): Cause {
  const updated = previous !== undefined && previous.metadata.uid === current?.metadata.uid;
  const other = type === "child" || type === "read" || type === "watch" ? (current ?? previous) : undefined;
  const cause: Cause = other
    ? {
        type,
        object: cluster ? { ...refOf(other), cluster } : refOf(other),
        change: updated ? "updated" : current ? "created" : "deleted",
      }
    : { type };
  return detailed && updated ? withFields(cause, previous, current) : cause;
}

/**
 * Most of what a run reads is watched by its metadata alone, so the fields that changed are known only once the
 * next run has read it again. `replaced` holds the earlier versions, by `idOf`.
 */
export function completeCause(
  cause: Cause,
  replaced: ReadonlyMap<string, KubeObject>,
  read: readonly KubeObject[],
  redactor: Redactor,
): Cause {
  const before = cause.change === "updated" && cause.object && replaced.get(idOf(cause.object));
  const after = before && read.find(({ metadata }) => metadata?.uid === before.metadata.uid);
  return before && after ? withoutSecrets(withFields(cause, before, after), redactor) : cause;
}

/** A handler may have made a name or a key out of a secret value. */
export function withoutSecrets(cause: Cause, redactor: Redactor): Cause {
  const { object, paths } = cause;
  const name = object && redactor.redactName(object.name);
  if (name === object?.name && !paths) return cause;
  return extended(cause, {
    ...(object && name !== undefined && { object: { ...object, name } }),
    ...(paths && { paths: paths.map((path) => redactor.redactName(path)) }),
  });
}

function withFields(cause: Cause, before: KubeObject, after: KubeObject): Cause {
  const edits = changesBetween(before, after).slice(0, MOST_DETAILS);
  return extended(cause, {
    paths: edits.map(({ path }) => formatPath(path)),
    managers: authorsOf(after, edits),
  });
}
