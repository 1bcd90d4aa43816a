// The answer to one inquiry: whether the object is the controller's, what explains its state, and what may be shown of that.
import type { Explanation, Inquiry, RootCause, Snapshot } from "@trimtab/protocol/record";
import { keyOf } from "../../cache/key.ts";
import { safeText } from "../../events/serialize.ts";
import { isJsonObject } from "../../json/value.ts";
import { learnSecrets } from "../../record/secrets.ts";
import { Snapshots } from "../../record/snapshot.ts";
import type { Redactor } from "../../redaction/redactor.ts";
import type { KubeObject } from "../../resource/kind.ts";
import { hasFinalizer } from "../../resource/metadata-edits.ts";
import { sensitiveFieldsOf } from "../../resource/sensitive.ts";
import type { Loop } from "../../controller/loop.ts";
import type { Case, OpenCase } from "./case.ts";
import { isSettled } from "./children.ts";
import { explainBuiltIn, explainChildren, explainDeletion } from "./descent.ts";
import { at } from "./finding.ts";
import { beforeFirstRun, beforeLettingGo } from "./holdups.ts";
import { type Exclusions, exclusionsOf, find } from "./presence.ts";
import { unread } from "./reader.ts";

const MOST_CAUSES = 12;
const MOST_COMPARED = 100;
const LONGEST_TEXT_BYTES = 1024;

/** Reads the cluster, and says why an object is as it is. */
export async function explain(given: Case, inquiry: Inquiry): Promise<Explanation> {
  const { operator, definition } = given;
  const time = Date.now();
  const found = await find(given, inquiry);
  if (!found) return { presence: "absent", causes: [], time };
  if (Array.isArray(found))
    return {
      presence: "unknown",
      causes: shown(found, operator.events.redactor.forObject(inquiry.namespace)),
      time,
    };

  const { name, namespace } = found.metadata;
  const loop = operator.loops().find(({ host }) => host.definition === definition);
  const redactor = loop?.knownStateOf(found)?.redactor ?? operator.events.redactor.forObject(namespace);
  learnSecrets(redactor, definition.kind, found);
  const on = { ...given, redactor };
  let exclusions: Exclusions;
  try {
    exclusions = await exclusionsOf(on, found);
  } catch (error) {
    return { presence: "unknown", causes: shown([unread([], "What selects it", error)], redactor), time };
  }

  const isKept = exclusions.isNear && loop?.selection.isDeselected(keyOf(found)) === true;
  if (exclusions.causes.length > 0 && !isKept) {
    const { otherShard } = exclusions;
    const holds = found.metadata.deletionTimestamp ? await explainDeletion(on, found, []) : [];
    return {
      presence: "left-out",
      ...(otherShard && { otherShard }),
      causes: shown([...exclusions.causes, ...holds], redactor),
      time,
    };
  }
  const causes = [...exclusions.causes, ...(await causesOf(on, loop, found, isKept))];
  const { status } = found as { status?: unknown };
  const snapshots = new Snapshots(redactor, [name, namespace]);
  const copy =
    isJsonObject(status) &&
    (snapshots.of(status, sensitiveFieldsOf(definition.kind), ["status"]) as Snapshot);
  return { presence: "selected", causes: shown(causes, redactor), ...(copy && { status: copy }), time };
}

async function causesOf(
  on: OpenCase,
  loop: Loop | undefined,
  object: KubeObject,
  isDeselected: boolean,
): Promise<RootCause[]> {
  if (object.metadata.deletionTimestamp) return explainDeletion(on, object, []);
  const finalizer = loop?.host.identity.finalizer ?? "";
  if (loop && isDeselected && hasFinalizer(object, finalizer))
    return beforeLettingGo(on.operator, loop, object, finalizer).map((finding) => at([], finding));
  const holdups = beforeFirstRun(on.operator, loop, object).map((finding) => at([], finding));
  // A controller that waits for a watch has said so, and its children could not be read either.
  if (!loop || (holdups.length > 0 && loop.awaited.length > 0)) return holdups;
  const below = await Promise.all([
    isSettled(object) ? [] : explainBuiltIn(on, object, []),
    explainChildren(on, loop, object, []),
  ]);
  return [...holdups, ...below.flat()];
}

// A claim may be reached both as a child and through its Pod, and is told once, by the longer way.
function shown(all: readonly RootCause[], redactor: Redactor): RootCause[] {
  const causes = all.slice(0, MOST_COMPARED);
  const isRepeated = (cause: RootCause, index: number): boolean =>
    causes.some(
      (other, place) =>
        other.message.startsWith(cause.message) &&
        JSON.stringify(other.chain.at(-1)) === JSON.stringify(cause.chain.at(-1)) &&
        (other.chain.length - cause.chain.length || index - place) > 0,
    );
  const distinct = causes.filter((cause, index) => !isRepeated(cause, index));
  const untold =
    distinct.splice(distinct.length > MOST_CAUSES ? MOST_CAUSES - 1 : MOST_CAUSES).length +
    all.length -
    causes.length;
  if (untold > 0) distinct.push(at([], { message: `There are ${untold} more causes.` }));
  return distinct.map(({ chain, message, fix }) =>
    at(
      chain.map((ref) => ({ ...ref, name: redactor.redactName(ref.name) })),
      {
        message: safeText(message, redactor, LONGEST_TEXT_BYTES),
        fix: fix && safeText(fix, redactor, LONGEST_TEXT_BYTES),
      },
    ),
  );
}
