// `ctx.get(…, { hold: true })`: what one run holds.
import { keyFor } from "../cache/key.ts";
import type { Client } from "../client/client.ts";
import type { Kind } from "../resource/kind.ts";
import type { KubeObject } from "../resource/object.ts";
import type { ApplyHost } from "./apply.ts";
import type { InNamespace } from "./context.ts";
import { checkWatched } from "./declaration.ts";
import { placeOf, type Holds } from "./holds.ts";
import { checkDeclared, namespaceFor } from "./lookup.ts";
import { TerminalError } from "./outcome.ts";

/** The holds of one run. */
export class Holding {
  readonly #host: ApplyHost;
  /** Absent for a controller that cannot hold anything. */
  readonly #holds: Holds | undefined;
  #places: Set<string> | undefined;

  constructor(host: ApplyHost, holds: Holds | undefined) {
    this.#host = host;
    this.#holds = holds;
  }

  async get(kind: Kind, name: string, options: InNamespace): Promise<KubeObject | undefined> {
    const { scope, lookup, stage } = this.#host;
    const { uid } = scope.memory;
    checkDeclared(scope, kind, "writes");
    const holds = this.#holds;
    if (!holds) {
      throw new TerminalError(
        `A hold lasts until finalize has run, and the ${scope.ref.controller} controller has none. Add one, or read without hold.`,
        { reason: "InvalidHold" },
      );
    }
    const namespace = namespaceFor(scope, kind, options.namespace);
    const key = keyFor(namespace, name);
    checkWatched(scope, { ...kind, namespace, name }, "held nor let go");
    (this.#places ??= new Set()).add(placeOf(kind, key));

    const origin = scope.origin("hold");
    const read = await lookup.get(kind, name, { namespace });
    if (!read || holds.has(uid, read) || stage === "finalizing") return read;
    const held = read.metadata.deletionTimestamp
      ? undefined
      : await holds.take(scope.clientFor(origin), uid, kind, key);
    // What is already on its way out cannot be held, and nothing new should be built on it.
    return held && holds.has(uid, held) ? held : undefined;
  }

  /** Lets go of what earlier runs held and this one did not. */
  async releaseOthers(): Promise<void> {
    await this.#holds?.release(this.#closingClient(), this.#host.scope.memory.uid, this.#places);
  }

  /** Lets go of everything, after `letOwnerGo` has succeeded. */
  releaseAfter(letOwnerGo: () => Promise<void>): Promise<void> {
    return (
      this.#holds?.releaseAfter(this.#closingClient(), this.#host.scope.memory.uid, letOwnerGo) ??
      letOwnerGo()
    );
  }

  #closingClient(): Client {
    return this.#host.scope.clientFor({ call: "hold" }, "closing");
  }
}
