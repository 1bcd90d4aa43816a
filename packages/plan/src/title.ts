// What a group of objects shares, in a few words. No I/O.
import { equal, isJsonObject } from "@trimtab/core/json";
import type { PlannedWrite } from "@trimtab/protocol/plan";
import { describeWay, type FieldChange, formatPath, isRemote, REDACTED } from "@trimtab/protocol/record";
import { describeList, notableChanges } from "@trimtab/protocol/wording";
import type { Finding } from "./account.ts";

const LONGEST_VALUE = 40;
const CONFIG_DIGEST = "trimtab.dev/config";

/** The title of a group. It shows a value only if every member has it. */
export function titleOf(example: Finding, members: readonly Finding[]): string {
  const { verdicts, writes, status, end } = example;
  if (verdicts[0] === "status") {
    const paths = status.flatMap(notableChanges).map(({ path }) => formatPath(path.slice(0, 2)));
    return describeList([...new Set(paths)]);
  }
  const isShared = (change: FieldChange): boolean =>
    members.every((member) =>
      member.writes.some(({ changes }) => changes?.some((other) => equal(other, change))),
    );
  const wayOf = ({ target: { cluster } }: PlannedWrite): string => {
    if (members.every((member) => member.writes.some(({ target }) => target.cluster === cluster)))
      return describeWay(cluster);
    return cluster === undefined ? "" : isRemote(cluster) ? " in another cluster" : " as a tenant";
  };
  const parts = writes
    .toSorted((left, right) => weightOf(left) - weightOf(right))
    .flatMap((write) => partsOf(write, example, isShared).map((part) => part + wayOf(write)));
  if (end?.type === "failing" && verdicts.includes("failing"))
    parts.unshift(`the handler fails (${end.reason})`);
  if (end?.type === "unplanned")
    parts.unshift(end.reason === "Paused" ? "paused" : `not planned (${end.reason})`);
  return describeList([...new Set(parts)], 2);
}

// Trimtab's own bookkeeping comes last.
function weightOf({ call, restarts, effect, outcome }: PlannedWrite): number {
  if (restarts) return 0;
  if (effect === "deleted" || outcome === "failed") return 1;
  return call === "finalizer" || call === "hold" ? 3 : 2;
}

function partsOf(
  write: PlannedWrite,
  { writes }: Finding,
  isShared: (change: FieldChange) => boolean,
): string[] {
  const { call, outcome, effect, target, adopts } = write;
  const { kind } = target;
  const [earlier, later] = [writes.slice(0, writes.indexOf(write)), writes.slice(writes.indexOf(write))];
  const has = (others: readonly PlannedWrite[], as: PlannedWrite["effect"]): boolean =>
    others.some((other) => other.effect === as && equal(other.target, target));
  if (outcome === "failed") return [`${kind}${target.subresource ? ` ${target.subresource}` : ""} refused`];
  if (effect === "deleted") return [`${kind} ${has(later, "created") ? "recreated" : "deleted"}`];
  if (effect === "created")
    return has(earlier, "deleted") ? [] : [`${kind} ${target.subresource ?? "created"}`];
  const changes = notableChanges(write).filter((change) => !isMark(change));
  if (call === "hold")
    return [
      `${kind} ${write.changes?.every(({ after }) => after === undefined) ? "no longer held" : "held"}`,
    ];
  if (changes.length === 0 && target.subresource) return [`${kind} ${target.subresource} written`];
  if (changes.length === 0) return [adopts ? `${kind} adopted` : `Trimtab's marks on ${kind}`];
  // What restarts the Pods comes first.
  const rank = ({ path }: FieldChange): number =>
    path.at(-1) === "image" ? 0 : path[1] === "template" ? 1 : 2;
  return changes
    .toSorted((left, right) => rank(left) - rank(right))
    .map((change) => describe(kind, change, isShared(change)));
}

function isMark({ path: [part, field, key], before, after = before }: FieldChange): boolean {
  const keys = key === undefined && isJsonObject(after) ? Object.keys(after) : [String(key)];
  return (
    part === "metadata" &&
    (field === "ownerReferences" || keys.every((each) => each.includes("trimtab.dev/")))
  );
}

function describe(kind: string, { path, before, after }: FieldChange, isShared: boolean): string {
  if (path.at(-1) === CONFIG_DIGEST) return "the digest of the Pods' configuration";
  const isImage = path.at(-1) === "image";
  const field = isImage ? "image" : `${path[1] === "template" ? "Pod" : kind} ${formatPath(shortened(path))}`;
  if (after === undefined) return `${field} removed`;
  const [was, is] = (isImage ? withoutRepository(before, after) : [before, after]).map(shown);
  if (before === undefined) return isShared && is ? `${field} set to ${is}` : `${field} added`;
  return isShared && was && is ? `${field} ${was} → ${is}` : `${field} changed`;
}

// The way down to a container, or to the Pod, goes without saying.
function shortened(path: FieldChange["path"]): FieldChange["path"] {
  const inContainer = path.findIndex((step) => step === "containers") + 2;
  if (inContainer > 1 && inContainer < path.length) return path.slice(inContainer);
  if (path[1] === "template" && path.length > 3) return path.slice(3);
  return path[0] === "spec" && path.length > 1 ? path.slice(1) : path;
}

function withoutRepository(before: unknown, after: unknown): unknown[] {
  const [was, is] = [before, after].map((image) => /^([^@]*):([^:/@]+)$/.exec(String(image)));
  return was && is && was[1] === is[1] ? [was[2], is[2]] : [before, after];
}

function shown(value: unknown): string | undefined {
  if (value === undefined || typeof value === "object") return undefined;
  const text = typeof value === "string" && /^[\w./:@-]+$/.test(value) ? value : JSON.stringify(value);
  return text.length > LONGEST_VALUE || text.includes(REDACTED) ? undefined : text;
}
