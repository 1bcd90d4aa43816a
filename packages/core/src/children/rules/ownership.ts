// Whose is it? One table answers for `apply`, `children`, `prune`, `delete` and the triggers. No I/O.
import { isRemote } from "@trimtab/protocol/record";
import { keyOf, parseKey } from "../../cache/key.ts";
import type { KubeObject, OwnerReference } from "../../resource/kind.ts";
import { applyEntry } from "./applied.ts";
import { OWNER_ANNOTATION, type Identity, VIA_ANNOTATION } from "../../definition/identity.ts";
import {
  byOwner,
  canReference,
  controllerOf,
  isDisplaced,
  isOfKind,
  isUnplaced,
  markerOf,
  presentOwnerKeyOf,
  viaOf,
  wasBesideOwner,
} from "./marks.ts";

/** Who asks. */
export interface Claimant {
  readonly owner: KubeObject;
  readonly identity: Identity;
  /** The field managers of earlier operators, whose work counts as ours. */
  readonly formerManagers: readonly string[];
  /** The uids of objects that were lately seen to stop being the owner's children. */
  readonly unmarked?: readonly string[] | undefined;
}

/** What an object is to an owner. */
export type Claim = "child" | "listed" | "named" | "stripped" | "leaving" | "taken" | "unclaimed";

/** The claims under which each call treats an object as the owner's own. */
export const OURS_TO: Readonly<Record<"apply" | "delete" | "list" | "prune", readonly Claim[]>> = {
  apply: ["child", "listed", "named", "stripped"],
  delete: ["child", "listed", "named"],
  list: ["child", "listed"],
  prune: ["child"],
};

interface Facts extends Claimant {
  readonly live: KubeObject;
  readonly reference: OwnerReference | undefined;
  readonly refersToOwner: boolean;
  /** Whose labels it has, or with none, whether we applied it. */
  readonly markedBy: "us" | "another" | "nobody";
  readonly isApplied: boolean;
}

interface Rule {
  /** As the manual has it. */
  readonly when: string;
  readonly claim: Claim;
  fits(facts: Facts): boolean;
}

/** The first rule that fits decides. If none does, the object is unclaimed. */
export const OWNERSHIP_RULES: readonly Rule[] = [
  {
    when: "It is being removed along with an earlier owner of the same name",
    claim: "leaving",
    fits: (facts) => {
      const { reference, refersToOwner, owner, live } = facts;
      if (reference) return !refersToOwner && refersToNamesake(facts, reference);
      return !!live.metadata.deletionTimestamp && namesOwner(facts) && byOwner(live) !== owner.metadata.uid;
    },
  },
  {
    when: "Its controlling ownerReference names another object",
    claim: "taken",
    fits: ({ reference, refersToOwner }) => reference !== undefined && !refersToOwner,
  },
  {
    when: "It has the labels of another Trimtab controller",
    claim: "taken",
    fits: ({ markedBy }) => markedBy === "another",
  },
  {
    when: "Its marks name the owner, but it was applied through another Secret or with other rights",
    claim: "named",
    fits: (facts) =>
      facts.live.metadata.annotations?.[VIA_ANNOTATION] !== viaOf(facts.owner) && namesOwner(facts),
  },
  {
    when: "Its controlling ownerReference names the owner, and `ctx.apply` or a manager in `takeOver` wrote it",
    claim: "child",
    // The handler's own `ctx.client.apply` has our field manager too, and leaves no marks.
    fits: ({ refersToOwner, isApplied, live, formerManagers }) =>
      refersToOwner && ((isApplied && hasMarks(live)) || isWrittenBy(live, formerManagers)),
  },
  {
    when: "Its controlling ownerReference names the owner",
    claim: "listed",
    fits: ({ refersToOwner }) => refersToOwner,
  },
  {
    // That owner may be alive and well, in another cluster that runs the same operator.
    when: "It is in another cluster, and its marks name an earlier owner of the same name",
    claim: "listed",
    fits: (facts) => isRemote(viaOf(facts.owner)) && facts.isApplied && namesOwner(facts) && inherits(facts),
  },
  {
    when: "We applied it, and its marks name the owner, or an earlier owner of the same name",
    claim: "child",
    fits: (facts) =>
      facts.isApplied &&
      namesOwner(facts) &&
      (byOwner(facts.live) === facts.owner.metadata.uid || (inherits(facts) && !isUnplaced(facts.live))) &&
      (!isDisplaced(facts.live) || wasBesideOwner(facts.live)),
  },
  {
    when: "Its marks name an earlier owner of the same name, and it is in the owner's namespace",
    claim: "listed",
    fits(facts) {
      const { namespace = facts.live.metadata.namespace } = facts.owner.metadata;
      return namesOwner(facts) && inherits(facts) && namespace === facts.live.metadata.namespace;
    },
  },
  {
    when: "Its marks have the owner's name, but it may be a copy: we never applied it, or not in this namespace",
    claim: "named",
    fits: (facts) =>
      namesOwner(facts) ||
      (facts.markedBy === "us" &&
        isDisplaced(facts.live) &&
        parseKey(markedKeyOf(facts.live) ?? "").name === facts.owner.metadata.name),
  },
  {
    when: "Its marks name another object of this controller",
    claim: "taken",
    fits: ({ markedBy, live }) => markedBy === "us" && markedKeyOf(live) !== undefined,
  },
  {
    when: "It was the owner's child, and we saw it lose its marks",
    claim: "named",
    fits: ({ live, unmarked }) => unmarked?.includes(live.metadata.uid) === true,
  },
  {
    when: "It has no marks, but our field manager applied it",
    claim: "stripped",
    fits: ({ isApplied, live }) => isApplied && byOwner(live) === undefined,
  },
];

/** What `live` is to an owner. */
export function claimOn(live: KubeObject, claimant: Claimant): Claim {
  const { owner, identity, formerManagers, unmarked } = claimant;
  const isOurs = (manager: string): boolean =>
    manager === identity.fieldManager || formerManagers.includes(manager);
  const reference = controllerOf(live);
  const marker = markerOf(live);
  // A former manager's name may be one that many operators use, so its apply counts only beside its labels.
  const isApplied = [identity.fieldManager, marker ?? ""].some((it) => isOurs(it) && applyEntry(live, it));
  const facts: Facts = {
    owner,
    identity,
    formerManagers,
    unmarked,
    live,
    reference,
    refersToOwner: reference?.uid === owner.metadata.uid && canReference(owner, live.metadata.namespace),
    markedBy: marker ? (isOurs(marker) ? "us" : "another") : isApplied ? "us" : "nobody",
    isApplied,
  };
  return OWNERSHIP_RULES.find((rule) => rule.fits(facts))?.claim ?? "unclaimed";
}

function refersToNamesake({ owner, live }: Facts, reference: OwnerReference): boolean {
  const isNamed = isOfKind(reference, owner) && reference.name === owner.metadata.name;
  return isNamed && canReference(owner, live.metadata.namespace);
}

function namesOwner({ markedBy, live, owner }: Facts): boolean {
  if (markedBy !== "us") return false;
  const key = presentOwnerKeyOf(live);
  return key === undefined ? byOwner(live) === owner.metadata.uid : key === keyOf(owner);
}

// An owner on its way out inherits nothing, so that it takes nothing along that was not its own.
function inherits({ live, owner }: Facts): boolean {
  return byOwner(live) !== owner.metadata.uid && !owner.metadata.deletionTimestamp;
}

function markedKeyOf(live: KubeObject): string | undefined {
  return live.metadata.annotations?.[OWNER_ANNOTATION];
}

function hasMarks(live: KubeObject): boolean {
  return byOwner(live) !== undefined || markedKeyOf(live) !== undefined;
}

/** Whether one of these field managers owns a field of the object. */
export function isWrittenBy({ metadata }: KubeObject, managers: readonly string[]): boolean {
  return (
    metadata.managedFields?.some((it) => !it.subresource && managers.includes(it.manager ?? "")) ?? false
  );
}
