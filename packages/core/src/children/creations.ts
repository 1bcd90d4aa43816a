// `ctx.create`. Each creation has a number, which gives its name. The owner stores the first number that is not
// _confirmed_, and a run confirms its creations only once it has ended well and its status is stored. Until then a
// later run, in any process, that asks for the same child is given the one that exists.
import { describeObject } from "@trimtab/protocol/record";
import { keyFor, keyOf, placeOf } from "../cache/key.ts";
import { ApiError, isConflict } from "../client/errors.ts";
import type { CreateOptions } from "../definition/context.ts";
import { takesAnyKind } from "../definition/declared.ts";
import {
  APPLIED_ANNOTATION,
  CREATED_ANNOTATION,
  createdAnnotationOf,
  OWNER_UID_LABEL,
} from "../definition/identity.ts";
import { invalidChild } from "../definition/outcome.ts";
import { checkOptionNames } from "../json/option-names.ts";
import { clone, setAt } from "../json/value.ts";
import type { Kind, KubeBody, KubeObject } from "../resource/kind.ts";
import { annotationEdits } from "../resource/metadata-edits.ts";
import { create } from "./apply.ts";
import { cachedChildrenOf, claimantOf, isCachedChild } from "./cached.ts";
import { type Declaration, declareChild, seal } from "./declaration.ts";
import { addOwnerFinalizer } from "./owner-finalizer.ts";
import type { OwnerRun } from "./owner-run.ts";
import { creationNumberOf, generatedName, numberIn } from "./rules/generated-name.ts";
import { isUnreferenced, withAnnotations } from "./rules/marks.ts";
import { claimOn } from "./rules/ownership.ts";
import type { RunTimeKinds } from "./run-time-kinds.ts";

const MOST_ATTEMPTS = 3;
const MOST_COLLISIONS = 8;

/** The keys of a kind's children that the handler knows of, if it has listed them. */
export type Listed = (kind: Kind) => Set<string> | undefined;

/** One run's creations. */
export class Creations {
  readonly #run: OwnerRun;
  readonly #kinds: RunTimeKinds;
  readonly #listed: Listed;
  /** As the handler got it. A later version may confirm what the handler knows nothing of. */
  readonly #owner: KubeObject;
  /** The places that this run's calls have used. */
  #used: Set<string> | undefined;
  /** For each kind and namespace, the children that the server had at this run's first call. */
  #found: Map<string, KubeObject[]> | undefined;
  /** For each kind, namespace and generateName, a number below which no name is free. */
  #firstFree: Map<string, number> | undefined;
  #turn: Promise<unknown> | undefined;
  /** One more than the highest number in use. */
  #reached = 0;
  #isInDoubt = false;

  constructor(run: OwnerRun, kinds: RunTimeKinds, listed: Listed) {
    this.#run = run;
    this.#kinds = kinds;
    this.#listed = listed;
    this.#owner = run.subject.latest;
  }

  /** Calls take turns, so that they get the same numbers in each run. */
  create(kind: Kind, body: KubeBody, options: CreateOptions = {}): Promise<KubeObject> {
    const draft = draftOf(this.#run, kind, body, options);
    const make = async (): Promise<KubeObject> => {
      const child = await this.#make(draft);
      (this.#used ??= new Set()).add(placeOf(kind, keyOf(child)));
      this.#listed(kind)?.add(keyOf(child));
      this.saw(child);
      return child;
    };
    const made = (this.#turn ?? Promise.resolve()).then(make, make);
    this.#turn = made;
    return made;
  }

  /** Notes a child, which an earlier run may have left unconfirmed. */
  saw(child: KubeObject): void {
    this.#reached = Math.max(this.#reached, (creationNumberOf(child) ?? -1) + 1);
  }

  /** Whether there may be something to confirm. */
  get exist(): boolean {
    return this.#reached > 0 && !this.#isInDoubt;
  }

  /** Whether this run has called `ctx.create`. */
  get wereAskedFor(): boolean {
    return this.#used !== undefined;
  }

  /** From now on the same call makes another child. */
  async confirm(): Promise<void> {
    const { state, subject, identity } = this.#run;
    const next = (state.created = Math.max(this.#reached, this.#firstUnconfirmed()));
    const name = createdAnnotationOf(identity);
    await subject.edit("closing", (owner) =>
      (numberIn(owner.metadata.annotations?.[name]) ?? 0) < next
        ? annotationEdits(owner, name, String(next))
        : [],
    );
  }

  #firstUnconfirmed(): number {
    const { state, identity } = this.#run;
    const stored = numberIn(this.#owner.metadata.annotations?.[createdAnnotationOf(identity)]);
    return Math.max(stored ?? 0, state.created ?? 0);
  }

  async #make(draft: Declaration): Promise<KubeObject> {
    const run = this.#run;
    const { kind } = draft;
    if (takesAnyKind(run)) await this.#kinds.admit(draft, false);
    await this.#kinds.syncKind(kind);
    const isKnown = this.#knowledgeOf(draft);
    const existing = await this.#existing(draft);
    const earlier = this.#earlierAmong(existing, draft, isKnown);
    if (earlier) return earlier;

    if (isUnreferenced(draft.body, run.subject.latest)) await addOwnerFinalizer(run);
    const taken = new Set(existing.map(keyOf));
    const firstFree = (this.#firstFree ??= new Map<string, number>());
    const first = Math.max(this.#firstUnconfirmed(), firstFree.get(draft.place) ?? 0);
    for (let number = first, collisions = 0; collisions < MOST_COLLISIONS; number++) {
      // What is in the way of this call may be the child that a later one asks for.
      if (collisions === 0) firstFree.set(draft.place, number);
      const child = numbered(run, draft, number);
      if (taken.has(child.key) || this.#used?.has(child.place)) continue;
      // Asked first, since the cache learns of whatever the request runs into.
      const wasKnown = isKnown(child.key);
      const { made, found } = await this.#send(child);
      const ours = made ?? this.#earlierAmong([found], draft, () => wasKnown);
      if (ours) return ours;
      collisions++;
    }
    throw new Error(
      `${MOST_COLLISIONS} names in a row for a new ${kind.kind} were taken. Give it another generateName.`,
    );
  }

  /** Tells which children the handler can have known of when it made a call. */
  #knowledgeOf({ kind, namespace }: Declaration): (key: string) => boolean {
    const run = this.#run;
    // The first call waits for the server's list, and the cache moves on meanwhile.
    const isFirst = !this.#found?.has(placeOf(kind, namespace ?? ""));
    const keys = this.#listed(kind) ?? (isFirst ? new Set(cachedKeysOf(run, kind)) : undefined);
    return (key) => keys?.has(key) ?? isCachedChild(run, kind, key);
  }

  // The cache may be behind, and creations are rare enough to ask the server.
  async #existing({ kind, namespace }: Declaration): Promise<KubeObject[]> {
    const { clients, state } = this.#run;
    const id = placeOf(kind, namespace ?? "");
    const labels = { [OWNER_UID_LABEL]: state.uid };
    const found = this.#found?.get(id) ?? (await clients.running.list(kind, { namespace, labels }));
    (this.#found ??= new Map()).set(id, found);
    return found;
  }

  /** The child that an earlier attempt at this call made. Throws if the handler has missed another like it. */
  #earlierAmong(
    objects: readonly KubeObject[],
    draft: Declaration,
    isKnown: (key: string) => boolean,
  ): KubeObject | undefined {
    const run = this.#run;
    const { kind, namespace, body, origin } = draft;
    const siblings = objects.filter(
      (object) =>
        creationNumberOf(object) !== undefined &&
        object.metadata.generateName === body.metadata?.generateName &&
        !object.metadata.deletionTimestamp &&
        !this.#used?.has(placeOf(kind, keyOf(object))) &&
        claimOn(object, claimantOf(run)) === "child",
    );
    const missed = siblings.filter((object) => !isKnown(keyOf(object)));
    for (const object of missed) run.cluster.cache.of(kind).observe(clone(object));

    const first = this.#firstUnconfirmed();
    const twin = [...missed, ...siblings].find(
      (object) => (creationNumberOf(object) ?? 0) >= first && hashIn(object) === hashIn(body),
    );
    if (twin) {
      // A handler that knew of it may have wanted one more, and can say so once this one is confirmed.
      if (!missed.includes(twin)) run.dependencies.repeat("Created", "A child was taken up");
      run.observer.skipped(origin, "apply", { kind, namespace, name: twin.metadata.name }, clone(twin));
      return twin;
    }
    // One that the cache does not take in must not have the run repeated without end.
    const news = missed.find((object) => isCachedChild(run, kind, keyOf(object)));
    if (!news) return undefined;
    const named = describeObject({ kind: kind.kind, namespace, name: news.metadata.name });
    throw run.dependencies.repeat("CatchingUp", `${named} exists, which the run did not know`);
  }

  // With the name fixed, it is safe to send again: of all attempts, even those still under way, one can succeed.
  async #send(
    child: Declaration,
  ): Promise<{ made: KubeObject; found?: never } | { made?: never; found: KubeObject }> {
    const run = this.#run;
    const { kind, name, namespace } = child;
    const wasInDoubt = this.#isInDoubt;
    for (let attempt = 1; ; attempt++) {
      try {
        const made = await create(run, child, { unseen: run.stage === "first", dryRun: false });
        this.#isInDoubt = wasInDoubt;
        return { made };
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        const isTaken = isConflict(error) || error.reason === "AlreadyExists";
        if (!isTaken && !error.transient) throw error;
        this.#isInDoubt = true;
        const found = await run.clients.running.get(kind, name, { namespace });
        if (!found && attempt === MOST_ATTEMPTS) throw error;
        if (!found) continue;
        this.#isInDoubt = wasInDoubt;
        return { found };
      }
    }
  }
}

// The body is sealed under one name for all numbers, so that its hash tells whether two calls ask for the same.
function draftOf(run: OwnerRun, kind: Kind, given: KubeBody, options: CreateOptions): Declaration {
  checkOptionNames(options, { keep: true, anywhere: true }, "ctx.create");
  const { name, generateName } = given?.metadata ?? {};
  if (name !== undefined || typeof generateName !== "string" || generateName === "") {
    throw invalidChild(
      `The ${kind?.kind} given to ctx.create needs a metadata.generateName, such as "backup-", and no name. ` +
        `For a child with a name, call ctx.apply.`,
    );
  }
  const body = { ...given, metadata: { ...given.metadata, name: generateName } };
  const draft = declareChild(run, run.subject.latest, { kind, body, options });
  seal(draft);
  return { ...draft, origin: run.observer.origin("create", given) };
}

function numbered({ state }: OwnerRun, draft: Declaration, number: number): Declaration {
  const name = generatedName(draft.name, state.uid, number);
  const key = keyFor(draft.namespace, name);
  const body = withAnnotations(draft.body, { [CREATED_ANNOTATION]: String(number) });
  setAt(body, ["metadata", "name"], name);
  return { ...draft, name, key, place: placeOf(draft.kind, key), body };
}

function cachedKeysOf(run: OwnerRun, kind: Kind): string[] {
  return cachedChildrenOf(run, kind).map(({ object }) => keyOf(object));
}

function hashIn({ metadata }: KubeBody): string | undefined {
  return metadata?.annotations?.[APPLIED_ANNOTATION];
}
