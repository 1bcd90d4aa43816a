// `ctx.get(…, { hold: true })`: what one run holds.
import { keyFor, parsePlace, placeOf } from "../cache/key.ts";
import { EVERYWHERE } from "../cache/view.ts";
import type { Client } from "../client/client.ts";
import { isForbidden } from "../client/errors.ts";
import type { Kind } from "../resource/kind.ts";
import type { KubeObject } from "../resource/object.ts";
import type { ApplyHost } from "./apply.ts";
import type { InNamespace } from "./context.ts";
import { checkWatched } from "./declaration.ts";
import { claimEdits, claimsOf, type Claim } from "./hold-claims.ts";
import { holdEdits } from "./hold-marks.ts";
import type { Holds } from "./holds.ts";
import { checkDeclared, namespaceFor } from "./lookup.ts";
import { TerminalError } from "./outcome.ts";
import { isServed } from "./triggers.ts";

/** The holds of one run. */
export class Holding {
  readonly #host: ApplyHost;
  /** Absent in the replay of a controller that cannot hold anything. */
  readonly #holds: Holds | undefined;
  #places: Set<string> | undefined;
  /** The claims that this run has made, and the last write of them. */
  #claimed: { claims: Map<string, Claim>; written: Promise<void> } | undefined;

  constructor(host: ApplyHost, holds: Holds | undefined) {
    this.#host = host;
    this.#holds = holds;
  }

  async get(kind: Kind, name: string, options: InNamespace): Promise<KubeObject | undefined> {
    const { scope, subject, lookup, stage } = this.#host;
    const { uid } = scope.memory;
    checkDeclared(scope, kind, "writes");
    const holds = this.#holds;
    if (!holds || !scope.env.definition.handlers.finalize) {
      throw new TerminalError(
        `A hold lasts until finalize has run, and the ${scope.ref.controller} controller has none. Add one, or read without hold.`,
        { reason: "InvalidHold" },
      );
    }
    const namespace = namespaceFor(scope, kind, options.namespace);
    const key = keyFor(namespace, name);
    checkWatched(scope, { ...kind, namespace, name }, "held nor let go");
    const place = placeOf(kind, key);
    (this.#places ??= new Set()).add(place);
    holds.want(uid, place);

    const origin = scope.origin("hold");
    const read = await lookup.get(kind, name, { namespace });
    if (!read || stage === "finalizing") return read;
    const claims = claimsOf(subject.latest, holds.annotation);
    const claimed = claims.get(place)?.by;
    const claim = (by: string): Promise<void> => this.#claim(holds, { kind, key, by });
    const take = (): Promise<KubeObject | undefined> =>
      holds.take(scope.clientFor(origin), subject.latest, kind, key);

    if (holds.has(uid, read)) {
      // A hold that has no claim gets it with the next edit of its holder, so that an upgrade writes nothing.
      const isEdited = scope.env.definition.managesStatus && !isServed(subject.latest);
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

  /** Lets go of what earlier runs held and this one did not. */
  async releaseOthers(): Promise<void> {
    const { subject } = this.#host;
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
  releaseAfter(letOwnerGo: () => Promise<void>): Promise<void> {
    const { latest } = this.#host.subject;
    if (!this.#holds?.concerns(latest)) return letOwnerGo();
    return this.#holds.releaseAfter(this.#closingClient(), latest, letOwnerGo);
  }

  // Without it, the hold would be taken for stale once this install no longer works in the holder's namespace.
  #lacksAddress({ held }: Holds, kind: Kind, object: KubeObject): boolean {
    const { scope, subject } = this.#host;
    if (scope.env.cache.of(kind).namespaces.includes(EVERYWHERE)) return false;
    return holdEdits(object, held.prefix + scope.memory.uid, subject.latest).length > 0;
  }

  // Claims take turns, and each write has all of them so far, so that holds taken side by side share a few writes.
  #claim(holds: Holds, claim: Claim): Promise<void> {
    const { scope, subject } = this.#host;
    const { uid } = scope.memory;
    const claimed = (this.#claimed ??= { claims: new Map<string, Claim>(), written: Promise.resolve() });
    claimed.claims.set(placeOf(claim.kind, claim.key), claim);
    const write = async (): Promise<void> => {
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
    return this.#host.scope.clientFor({ call: "hold" }, "closing");
  }
}
