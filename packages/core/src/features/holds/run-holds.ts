// `ctx.get(…, { hold: true })`: what one run holds.
import { EVERYWHERE, keyFor, parsePlace, placeOf } from "../../cache/key.ts";
import { checkWatched } from "../../children/declaration.ts";
import { awaitsFinalize } from "../../children/owner-finalizer.ts";
import type { OwnerRun } from "../../children/owner-run.ts";
import type { Client } from "../../client/client.ts";
import { isForbidden } from "../../client/errors.ts";
import { isObserved } from "../../definition/conditions.ts";
import type { GetOptions, InNamespace } from "../../definition/context.ts";
import { checkDeclared, namespaceFor } from "../../definition/declared.ts";
import { TerminalError } from "../../definition/outcome.ts";
import type { Kind, KubeObject } from "../../resource/kind.ts";
import type { RunHooks } from "../../run/hooks.ts";
import { type Claim, claimEdits, claimsOf } from "./claims.ts";
import type { Holds } from "./holds.ts";
import { holdEdits } from "./marks.ts";

/** The holds of one run. */
export class RunHolds implements RunHooks {
  readonly #run: OwnerRun;
  /** Absent in the replay of a controller that cannot hold anything. */
  readonly #holds: Holds | undefined;
  #places: Set<string> | undefined;
  /** The claims that this run has made, and the last write of them, which may have yet to begin. */
  #claimed: { claims: Map<string, Claim>; written: Promise<void>; isQueued?: boolean } | undefined;

  constructor(run: OwnerRun, holds: Holds | undefined) {
    this.#run = run;
    this.#holds = holds;
  }

  get(kind: Kind, name: string, options: GetOptions<unknown>): Promise<KubeObject | undefined> | undefined {
    return options.hold ? this.#hold(kind, name, options) : undefined;
  }

  async #hold(kind: Kind, name: string, options: InNamespace): Promise<KubeObject | undefined> {
    const run = this.#run;
    const { subject, lookup, stage } = run;
    const { uid } = run.state;
    checkDeclared(run, kind, "writes");
    const holds = this.#holds;
    // `ctx.cluster` puts the finalizer on by itself.
    const isFinalized =
      run.definition.handlers.finalize ??
      (run.definition.clusters.length > 0 && awaitsFinalize(subject.latest, run));
    if (!holds || !isFinalized) {
      throw new TerminalError(
        `A hold lasts until finalize has run, and the ${run.ref.controller} controller has none. Add one, or read without hold.`,
        { reason: "InvalidHold" },
      );
    }
    const namespace = namespaceFor(run, kind, options.namespace);
    const key = keyFor(namespace, name);
    checkWatched(run, { kind, namespace, name }, "held nor let go");
    const place = placeOf(kind, key);
    (this.#places ??= new Set()).add(place);
    holds.sweep.settle(uid, place);

    const origin = run.observer.origin("hold");
    const read = await lookup.get(kind, name, { namespace });
    if (!read || stage === "finalizing") return read;
    const claims = claimsOf(subject.latest, holds.annotation);
    const claimed = claims.get(place)?.by;
    const claim = (by: string): Promise<void> => this.#claim(holds, { kind, key, by });
    const take = (): Promise<KubeObject | undefined> =>
      holds.take(run.clients.for(origin), subject.latest, kind, key);

    if (holds.has(uid, read)) {
      // A hold that has no claim gets it with the next edit of its holder, so that an upgrade writes nothing.
      const isEdited = run.definition.managesStatus && !isObserved(subject.latest);
      if (claimed !== uid && (claims.size > 0 || isEdited)) await claim(uid);
      return this.#lacksAddress(holds, kind, read) ? take() : read;
    }

    // The claim goes first, since a hold may be found only through it. An inherited one protects until ours is on.
    if (!read.metadata.deletionTimestamp && claimed === undefined) await claim(uid);
    const held = read.metadata.deletionTimestamp ? read : await take();
    if (!held) return undefined;
    // What is already on its way out cannot be held, and nothing new should be built on it. But a holder that was
    // restored has built on it already, and relies on the hold that was restored with it.
    const by = [uid, claimed, holds.formerUidOf(uid, held)].find((each) => each && holds.has(each, held));
    if (by === undefined) return undefined;
    await claim(by);
    return held;
  }

  /** Lets go of what earlier runs held and this one did not. Only a run that got to the end shows that. */
  async succeeded(): Promise<void> {
    const { subject } = this.#run;
    const holds = this.#holds;
    if (!holds?.concerns(subject.latest)) return;
    await holds.release(this.#closingClient(), subject.latest, (place) => !this.#places?.has(place));
    const isLeft = ([place, { by }]: [string, Claim]): boolean =>
      this.#places?.has(place) || (by === subject.latest.metadata.uid && holds.held.placesOf(by).has(place));
    await subject
      .edit("closing", (holder) => {
        const left = [...claimsOf(holder, holds.annotation)].filter(isLeft).map(([, claim]) => claim);
        return claimEdits(holder, holds.annotation, left);
      })
      .catch((error: unknown) => {
        // A version without `finalize` may have no right to patch its objects, and a claim that stays does no harm.
        if (!isForbidden(error)) throw error;
      });
  }

  /** Lets go of everything, after `letOwnerGo` has succeeded. */
  releasing(letOwnerGo: () => Promise<void>): Promise<void> {
    const { latest } = this.#run.subject;
    if (!this.#holds?.concerns(latest)) return letOwnerGo();
    return this.#holds.releaseAfter(this.#closingClient(), latest, letOwnerGo);
  }

  ended(object: KubeObject, isForgotten: boolean): void {
    if (this.#run.stage !== "finalizing" && !isForgotten) this.#holds?.reconciled(object);
  }

  // Without it, the hold would be taken for stale once this install no longer works in the holder's namespace.
  #lacksAddress({ held }: Holds, kind: Kind, object: KubeObject): boolean {
    const run = this.#run;
    const { subject } = run;
    if (run.cluster.cache.of(kind).covers(EVERYWHERE)) return false;
    return holdEdits(object, held.prefix + run.state.uid, subject.latest).length > 0;
  }

  // Claims take turns, and each write has all of them so far, so that holds taken side by side share a few writes.
  #claim(holds: Holds, claim: Claim): Promise<void> {
    const run = this.#run;
    const { subject } = run;
    const { uid } = run.state;
    const claimed = (this.#claimed ??= { claims: new Map<string, Claim>(), written: Promise.resolve() });
    claimed.claims.set(placeOf(claim.kind, claim.key), claim);
    if (claimed.isQueued) return claimed.written;
    claimed.isQueued = true;
    const write = async (): Promise<void> => {
      claimed.isQueued = false;
      await subject.edit("running", (holder) => {
        const stored = claimsOf(holder, holds.annotation);
        // The first claims cover the holds that the holder has already, which would otherwise pass for copies.
        const earlier = [...(stored.size === 0 ? holds.held.placesOf(uid) : [])].map(
          (place) =>
            [place, { kind: holds.held.kindAt(place), key: parsePlace(place).key, by: uid }] as const,
        );
        const claims = new Map([...earlier, ...stored, ...claimed.claims]);
        return claimEdits(holder, holds.annotation, claims.values());
      });
      holds.recall(subject.latest);
    };
    return (claimed.written = claimed.written.then(write, write));
  }

  #closingClient(): Client {
    return this.#run.clients.for({ call: "hold" }, "closing");
  }
}
