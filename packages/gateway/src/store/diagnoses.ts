// A diagnosis has one row for each object that shares it, so that a filter for an object finds that object's own words.
import { type Rows, subjectKey } from "@trimtab/protocol/messages";
import type { Diagnosis, SubjectRef } from "@trimtab/protocol/record";
import type { Tables } from "./tables.ts";

/** The diagnoses that stand. */
export class Diagnoses {
  readonly #tables: Tables;
  /** For each id, the keys of its rows, by `subjectKey`. */
  readonly #keys = new Map<string, Map<string, string>>();

  constructor(tables: Tables) {
    this.#tables = tables;
  }

  /** Sets an object's row. A diagnosis's first row has its id as the key. */
  set(diagnosis: Diagnosis, time: number): void {
    const { id, subject } = diagnosis;
    const who = subject ? subjectKey(subject) : "";
    const keys = this.#keys.get(id) ?? new Map<string, string>();
    const key = keys.get(who) ?? (keys.size === 0 ? id : `${id}/${who}`);
    this.#keys.set(id, keys.set(who, key));
    // A rollout that has stopped concerns all who wait in it, so it passes a filter for any object.
    const about = diagnosis.type === "rollout-stopped" ? undefined : subject;
    this.#tables.set("diagnoses", key, { ...diagnosis, since: time }, about);
  }

  leave(id: string, subject: SubjectRef): void {
    const keys = this.#keys.get(id);
    const key = keys?.get(subjectKey(subject));
    keys?.delete(subjectKey(subject));
    if (key !== undefined) this.#tables.delete("diagnoses", key);
  }

  /** Removes a diagnosis's rows, and gives one of them. */
  end(id: string): Rows["diagnoses"] | undefined {
    const keys = [...(this.#keys.get(id)?.values() ?? [])];
    const row = this.#tables.get("diagnoses", keys[0] ?? id);
    this.#keys.delete(id);
    for (const key of keys) this.#tables.delete("diagnoses", key);
    return row;
  }

  /** Removes the rows that are about objects. Those about watches stay. */
  forgetObjects(): void {
    for (const [id, keys] of this.#keys) if (!keys.has("")) this.end(id);
  }

  /** Forgets what the last start said. */
  restart(): void {
    this.#keys.clear();
  }
}
