// What must be written? One table answers, from what is declared, what is live and whose it is. No I/O.
import { nodeOf, subtract, union } from "../../cache/field-sets.ts";
import { isLeaf } from "../../cache/managed-fields.ts";
import type { ApiErrorCause } from "../../client/errors.ts";
import type { ApplyOptions } from "../../definition/context.ts";
import {
  APPLIED_ANNOTATION,
  REWRITTEN_ANNOTATION,
  TAKEN_OVER_ANNOTATION,
} from "../../definition/identity.ts";
import type { Edit } from "../../json/diff.ts";
import { extended, type JsonObject } from "../../json/value.ts";
import { isBuiltIn } from "../../resource/built-in.ts";
import type { Kind, KubeBody, KubeObject } from "../../resource/kind.ts";
import { isSecret } from "../../resource/sensitive.ts";
import { applyEntry, isApplied } from "./applied.ts";
import { fieldsOf, otherEntries, soleOwnership } from "./field-ownership.ts";
import { fieldsIn } from "./field-walk.ts";
import { leaving, withoutLeft } from "./leave.ts";
import { markEdits } from "./mark-edits.ts";
import { byOwner, markAsChild, withAnnotations, withOrigin } from "./marks.ts";
import { obstaclesTo } from "./obstacles.ts";
import { type Claim, type Claimant, isWrittenBy } from "./ownership.ts";
import { fingerprintOf } from "./rewritten.ts";

/** What is wanted of a child. */
export interface Wanted {
  readonly kind: Kind;
  readonly body: KubeBody;
  readonly options: ApplyOptions;
}

/** A child that exists and may be written to. */
export interface Situation<TChild extends Wanted = Wanted> {
  readonly child: TChild;
  readonly live: KubeObject;
  readonly claim: Claim;
  readonly claimant: Claimant;
  /** The fingerprint that this process last noted for the child. */
  readonly fingerprint?: string | undefined;
  /** The rules whose patch has been sent. Each sends one, since a webhook could undo it without end. */
  readonly prepared?: readonly Rule[];
  /** Why the server has just refused the apply. */
  readonly refusal?: readonly ApiErrorCause[] | undefined;
}

type Final = { readonly type: "none" } | { readonly type: "apply"; readonly body: KubeBody };

/** The next write. After a patch, the table is asked again. */
export type Write = Final | { readonly type: "patch"; readonly edits: readonly Edit[]; readonly rule: Rule };

interface Rule {
  /** As the manual has it. */
  readonly when: string;
  /** The edits of a patch, or the last word. With no edits, the rule does not fit. */
  write(situation: Situation): Edit[] | Final;
}

const NONE = { type: "none" } as const;

/** The first rule that fits decides. If none does, the body is applied. */
export const WRITE_RULES: readonly Rule[] = [
  {
    when: "It refers to an owner that is gone, or it is kept and refers to its owner",
    write: detachment,
  },
  {
    when: "It is made `once`, and we never applied it",
    write: (situation) =>
      situation.child.options.once && !ourFields(situation) ? applyingMarks(situation) : [],
  },
  {
    when: "It is made `once`, and its marks are not right",
    // An apply of the marks alone would remove everything else that we once applied.
    write: ({ child: { options }, live, claim, claimant }) =>
      options.once
        ? markEdits(live, claimant, { keep: options.keep ?? false, isSure: claim === "child" })
        : [],
  },
  {
    when: "It is made `once`, and its marks are right",
    write: ({ child }) => (child.options.once ? NONE : []),
  },
  {
    when: "A manager in `takeOver` owns some of its fields, and it has not been taken over from that one yet",
    write({ live, claimant: { identity, formerManagers } }) {
      // The name may be one that other controllers have too, and those are not to be fought.
      const done = live.metadata.annotations?.[TAKEN_OVER_ANNOTATION]?.split(",") ?? [];
      const managers = formerManagers.filter((name) => !done.includes(encodeURIComponent(name)));
      return isWrittenBy(live, managers) ? soleOwnership(live, identity.fieldManager, { managers }) : [];
    },
  },
  {
    when: "Another manager has set a field of a container or a volume that excludes one of ours",
    write: (situation) => clearing({ ...situation, refusal: undefined }),
  },
  {
    when: "This body was the last applied, and all its fields are still ours",
    write: (situation) => (situation.claim === "child" && looksApplied(situation) ? NONE : []),
  },
  {
    when: "A webhook rewrites it, and it is as the last apply of this body left it",
    write(situation) {
      const noted = situation.fingerprint ?? situation.live.metadata.annotations?.[REWRITTEN_ANNOTATION];
      return noted && situation.claim === "child" && noted === fingerprintIn(situation) ? NONE : [];
    },
  },
  {
    when: "Another manager shares one of our fields",
    write: ({ live, claimant }) => soleOwnership(live, claimant.identity.fieldManager),
  },
  {
    when: "A map or a list of a custom resource loses its last member",
    write: emptying,
  },
  {
    when: "The server has refused the body, and a field that we do not declare excludes one that we do",
    write: (situation) => (situation.refusal ? clearing(situation) : []),
  },
];

/** What must be written to a child that exists. */
export function nextWrite(situation: Situation): Write {
  for (const rule of WRITE_RULES) {
    const write = situation.prepared?.includes(rule) ? [] : rule.write(situation);
    if (!Array.isArray(write)) return write;
    if (write.length > 0) return { type: "patch", edits: write, rule };
  }
  return applying(situation, asSent(bodyFor(situation), situation.claimant));
}

/** A whole body with the annotations that are no part of its hash. */
export function asSent(body: KubeBody, { owner, formerManagers }: Claimant): KubeBody {
  const done = formerManagers.map(encodeURIComponent).join();
  return withAnnotations(withOrigin(body, owner), done ? { [TAKEN_OVER_ANNOTATION]: done } : {});
}

// What a child that is rewritten is known by while it rests.
function fingerprintIn({ child, live, claimant }: Situation): string {
  return fingerprintOf(withoutLeft(child.body, child.options.leave), live, claimant.identity.fieldManager);
}

/** What is left to do after an apply. */
export interface Aftermath {
  /** They are right only for the version that the apply was answered with. */
  readonly edits: readonly Edit[];
  /** Of a child that a webhook rewrites. */
  readonly fingerprint?: string;
  /** Stores the fingerprint. It is right for any version, since a child that has changed no longer matches it. */
  readonly note?: Edit;
}

/** What is left to do after an apply was answered with `applied`. */
export function aftermath(situation: Situation, applied: KubeObject): Aftermath {
  const { child, live, claimant } = situation;
  if (child.options.once) return { edits: [] };
  const edits = soleOwnership(applied, claimant.identity.fieldManager);
  const now = { ...situation, live: applied };
  const hashIn = ({ metadata }: KubeBody): string | undefined => metadata?.annotations?.[APPLIED_ANNOTATION];
  // The first apply of a body costs nothing more. The second shows that it will never look applied.
  const isRewritten =
    hashIn(live) === hashIn(child.body) && !isLeaf(ourFields(now) ?? {}) && !looksApplied(now);
  if (!isRewritten) return { edits };
  const fingerprint = fingerprintIn(now);
  // Whoever may describe a Secret sees its annotations, and could try values against this.
  if (isSecret(child.body) || !applied.metadata.annotations) return { edits, fingerprint };
  const path = ["metadata", "annotations", REWRITTEN_ANNOTATION];
  return { edits, fingerprint, note: { op: "add", path, value: fingerprint } };
}

function bodyFor({ child: { body, options }, live, claimant }: Situation): KubeBody {
  return options.leave ? leaving(body, options.leave, live, claimant.identity.fieldManager) : body;
}

function clearing(situation: Situation): Edit[] {
  const { child, live, claimant, refusal } = situation;
  const { fieldManager } = claimant.identity;
  if (!refusal && otherEntries(live, fieldManager).length === 0) return [];
  const fields = obstaclesTo({ kind: child.kind, body: bodyFor(situation) }, live, fieldManager, refusal);
  return fields.length > 0 ? soleOwnership(live, fieldManager, { fields }) : [];
}

function looksApplied({ child, live, claimant }: Situation): boolean {
  return isApplied(withoutLeft(child.body, child.options.leave), live, claimant.identity.fieldManager);
}

function ourFields({ live, claimant }: Situation): JsonObject | undefined {
  return fieldsOf(applyEntry(live, claimant.identity.fieldManager));
}

// A namesake is refused. What is not yet marked as the owner's is taken only in the version that was judged.
function applying({ live, claim, claimant: { owner } }: Situation, body: KubeBody): Final {
  const { uid, resourceVersion } = live.metadata;
  const isMarked = claim === "child" && byOwner(live) === owner.metadata.uid;
  const metadata = extended(body.metadata, { uid, ...(!isMarked && { resourceVersion }) });
  return { type: "apply", body: { ...body, metadata } };
}

// With the version, since the entry that this makes would replace one that a restore puts back meanwhile.
function applyingMarks(situation: Situation): Final {
  const { child, live, claimant } = situation;
  const { name, namespace, resourceVersion } = live.metadata;
  const marks: KubeBody = { metadata: { name, namespace } };
  markAsChild(marks, claimant.owner, claimant.identity, child.options.keep ?? false);
  return applying(
    situation,
    withOrigin({ metadata: { ...marks.metadata, resourceVersion } }, claimant.owner),
  );
}

// The garbage collector would take the child along, and no apply removes a reference that another manager set.
function detachment({ child: { body, options }, live, claimant: { owner } }: Situation): Edit[] {
  const references = live.metadata.ownerReferences ?? [];
  const staying = references.filter(({ uid, controller }) =>
    uid === owner.metadata.uid
      ? !options.keep
      : !controller || body.metadata?.ownerReferences?.some((it) => it.uid === uid),
  );
  if (staying.length === references.length) return [];
  return [{ op: "replace", path: ["metadata", "ownerReferences"], value: staying }];
}

// When an apply removes the last member, the server makes the map or the list null, which a CRD's schema refuses.
function emptying(situation: Situation): Edit[] {
  const { child, live, claimant } = situation;
  if (isBuiltIn(child.kind)) return [];
  const ours = ourFields(situation) ?? {};
  const theirs = subtract(
    union(otherEntries(live, claimant.identity.fieldManager).map(fieldsOf)) ?? {},
    ours,
  );
  const fields = fieldsIn(live, withoutLeft(child.body, child.options.leave));
  const isEmpty = (value: unknown): boolean =>
    typeof value === "object" && Object.keys(value ?? {}).length === 0;
  return fields
    .filter((field) => {
      if (!isEmpty(field.declared) || isEmpty(field.live) || nodeOf(theirs, field.steps)) return false;
      const members = fields.filter(({ parent }) => parent === field);
      return members.length > 0 && members.every(({ steps }) => nodeOf(ours, steps));
    })
    .map(({ path, declared }) => ({ op: "replace", path, value: declared }));
}
