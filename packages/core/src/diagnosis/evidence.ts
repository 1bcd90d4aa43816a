// The fields that a run changed, each with whoever had set it before.
import { createHash } from "node:crypto";
import { type FieldChange, formatPath } from "@trimtab/protocol/record";
import { idOf } from "../cache/key.ts";
import { authorsOf } from "../cache/managed-fields.ts";
import { changesOf, type Trace } from "../record/trace.ts";
import type { Redactor } from "../redaction/redactor.ts";
import { DELETED, type Evidence } from "./repetition.ts";

// These move whenever anything else does.
const FOLLOWERS = new Set<unknown>(["observedGeneration", "lastTransitionTime"]);
const MOST_FIELDS = 20;
// A time of day, or the seconds or milliseconds since 1970.
const TIME = /\d\d:\d\d:\d\d|(?<![\w.])[12]\d{9}(\d{3})?(?!\w)/;
const SMALL_NUMBERS = /(?<!\d)\d{1,4}(?!\d)/g;
const LONGEST_SHAPED = 256;

/** In the order of the writes, so a child comes before the status that only reports it. */
export function evidenceIn(trace: Trace, manager: string, redactor: Redactor): Evidence[] {
  return trace.writes.flatMap((write): Evidence[] => {
    const { place, before, effect, call } = write;
    if (call === "event" || call === "hold") return [];
    const { apiVersion, kind } = place.kind;
    const { namespace, cluster } = place;
    const id = idOf({ kind, namespace, name: place.name ?? "", cluster });
    const target = {
      apiVersion,
      kind,
      namespace,
      name: redactor.redactName(place.name ?? ""),
      ...(cluster && { cluster }),
    };
    if (effect === "created" || effect === "deleted") {
      // A token, an eviction or an object that the server names is new each time, and nobody has deleted the last.
      if (!place.name || place.subresource) return [];
      const value = effect === "deleted" ? DELETED : "";
      return [{ id, target, path: "", value, shape: "other", rival: undefined, source: write.source }];
    }
    const changes = (changesOf(write) ?? []).filter(({ path }) => !FOLLOWERS.has(path.at(-1)));
    return changes.slice(0, MOST_FIELDS).map((change) => {
      const authors =
        before && "before" in change
          ? authorsOf(before, [{ op: "replace", path: change.path, value: null }])
          : [];
      const rival = authors.includes(manager) ? undefined : authors[0];
      return {
        id,
        target,
        path: redactor.redactName(formatPath(change.path)),
        value: createHash("sha256")
          .update(JSON.stringify(change.after ?? null))
          .digest("base64"),
        shape: shapeOf(change),
        rival: rival && redactor.redactName(rival),
        source: trace.sourceOf(write, [change]),
      };
    });
  });
}

function shapeOf(change: FieldChange): Evidence["shape"] {
  const [before, after] = [change.before, change.after].map((value) =>
    typeof value === "string" || typeof value === "number" ? String(value) : undefined,
  );
  if (before === undefined || after === undefined || after.length > LONGEST_SHAPED) return "other";
  if (TIME.test(after)) return "time";
  const isCount = Number.isInteger(change.after) && Number.isInteger(change.before);
  return isCount || before.replace(SMALL_NUMBERS, "0") === after.replace(SMALL_NUMBERS, "0")
    ? "step"
    : "other";
}
