import type { KubeObject } from "../resource/kind.ts";
import { isLater } from "./key.ts";

/** The whole objects behind a metadata watch. Each is kept only while some read depends on it. */
export class Bodies {
  readonly #entries = new Map<string, { readers: number; object?: KubeObject }>();

  get(key: string): KubeObject | undefined {
    return this.#entries.get(key)?.object;
  }

  /** Keeps the body for `key` from now on. Each call needs its own `release`. */
  retain(key: string): void {
    const entry = this.#entries.get(key) ?? { readers: 0 };
    this.#entries.set(key, entry);
    entry.readers++;
  }

  release(key: string): void {
    const entry = this.#entries.get(key);
    if (entry && --entry.readers === 0) this.#entries.delete(key);
  }

  /** Takes the object if it is wanted. Answers can overtake each other, so `current` is never displaced. */
  offer(key: string, object: KubeObject, current: string | undefined): void {
    const entry = this.#entries.get(key);
    if (!entry) return;
    const held = entry.object?.metadata.resourceVersion;
    if (held === undefined || held !== current || isLater(object.metadata.resourceVersion, held)) {
      entry.object = object;
    }
  }
}
