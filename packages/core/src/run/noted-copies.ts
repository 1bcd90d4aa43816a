// A child says by itself which of its fields hold a copy of a secret. A status cannot, and someone else's object
// should not, so the routes to those fields are kept in one annotation of the object that is reconciled.
import { keyFor, keyOf, placeOf } from "../cache/key.ts";
import type { ApiRequest } from "../client/request.ts";
import { parseJson } from "../client/wire.ts";
import { privatePrefixOf } from "../definition/identity.ts";
import type { Edit } from "../json/diff.ts";
import { equal, isJsonObject } from "../json/value.ts";
import { copiesIn, ITSELF, learnCopies, markedCopiesOf, type Route, routesIn } from "../record/copies.ts";
import type { Redactor } from "../redaction/redactor.ts";
import { annotationEdits } from "../resource/metadata-edits.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";
import type { ControllerHost } from "./host.ts";

const LONGEST_ANNOTATION = 16 * 1024;

/** The routes of one run, by the place of the object that they lead into. */
export class NotedCopies {
  /** Whether the annotation needs to be written. */
  changed = false;
  readonly #redactor: Redactor;
  readonly #name: string;
  readonly #ownPlace: string;
  readonly #routes = new Map<string, readonly Route[]>();

  constructor({ identity, definition }: ControllerHost, owner: KubeObject, redactor: Redactor) {
    this.#redactor = redactor;
    this.#name = `${privatePrefixOf(identity)}sensitive`;
    this.#ownPlace = placeOf(definition.kind, keyOf(owner));
    const text = owner.metadata.annotations?.[this.#name];
    const stored = text && parseJson(text);
    for (const [place, routes] of Object.entries(isJsonObject(stored) ? stored : {}))
      this.#routes.set(place, routesIn(routes));
  }

  /** The fields of an object that hold a copy. What this run has noted is newer than the annotation. */
  of(kind: Kind, object: unknown): readonly Route[] {
    const marked = markedCopiesOf(object, this.changed ? this.#name : undefined);
    return this.#routes.size === 0
      ? marked
      : [...marked, ...(this.#routes.get(this.#placeOf(kind, object)) ?? [])];
  }

  /** Notes where a write has left copies. Where one is now, `before` most likely had an older one. */
  written({ kind, verb, subresource }: ApiRequest, result: unknown, before: KubeObject | undefined): void {
    const isStatus = subresource === "status";
    if (verb === "delete" || (subresource && !isStatus) || !isJsonObject(result)) return;
    const { status, ...rest } = result;
    const found = copiesIn(isStatus ? { status } : rest, this.#redactor);
    learnCopies(this.#redactor, before, found);

    const place = this.#placeOf(kind, result);
    const noted = this.#routes.get(place) ?? [];
    const isWritten = ([first]: Route): boolean => (first === "status") === isStatus;
    if (equal(found, noted.filter(isWritten))) return;
    const routes = [...noted.filter((route) => !isWritten(route)), ...found];
    this.#routes.delete(place);
    if (routes.length > 0) this.#routes.set(place, routes);
    this.changed = true;
  }

  /** The edits that store the routes. Where there is no room, those that changed longest ago are left out. */
  edits(owner: KubeObject): Edit[] {
    let room = LONGEST_ANNOTATION;
    const kept = [...this.#routes].reverse().filter((entry) => (room -= JSON.stringify(entry).length) >= 0);
    const text = kept.length > 0 ? JSON.stringify(Object.fromEntries(kept.reverse())) : undefined;
    return annotationEdits(owner, this.#name, text);
  }

  #placeOf(kind: Kind, object: unknown): string {
    const { namespace, name = "" } = (object as Partial<KubeObject> | undefined)?.metadata ?? {};
    const place = placeOf(kind, keyFor(namespace, name));
    return place === this.#ownPlace ? ITSELF : place;
  }
}
