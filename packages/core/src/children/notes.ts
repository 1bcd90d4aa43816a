// What must be known of a child after it is gone, and after a restart. It is kept in one annotation of the owner.
import { parsePlaceVia, placeVia } from "../cache/key.ts";
import { parseJson } from "../client/wire.ts";
import { type Identity, isPrivateName, privatePrefixOf } from "../definition/identity.ts";
import type { Edit } from "../json/diff.ts";
import { equal, isJsonObject, type JsonObject, member } from "../json/value.ts";
import { annotationEdits } from "../resource/metadata-edits.ts";
import type { KubeObject } from "../resource/kind.ts";
import type { OwnerRun } from "./owner-run.ts";
import { onlyVersion } from "./patch-version.ts";

// An object's annotations may have 256 KiB in all, and a note has about 300 characters.
const MOST_NOTES = 200;
// Stands for the owner's namespace, so that the notes hold in one that is restored under another name.
const BESIDE = ".";

/** The note on the child at a place, if there is one. */
export function noteOn(run: OwnerRun, place: string): JsonObject | undefined {
  const note = member(notesOf(run, run.subject.latest), keyFor(run, place));
  return isJsonObject(note) ? note : undefined;
}

/** Stores a note before it resolves. */
export function writeNote(run: OwnerRun, place: string, note: JsonObject): Promise<void> {
  const key = keyFor(run, place);
  return editNotes(run, (notes) => [...notes.filter(([other]) => other !== key), [key, note]]);
}

/** Like `writeNote`, if there is room, or the oldest note that is not `needed` can make some. Says whether it did. */
export async function tryNote(
  run: OwnerRun,
  place: string,
  note: JsonObject,
  needed: (place: string) => boolean,
): Promise<boolean> {
  const key = keyFor(run, place);
  await editNotes(run, (notes) => {
    const others = notes.filter(([other]) => other !== key);
    if (others.length < MOST_NOTES) return [...others, [key, note]];
    const spare = others.findIndex(([other]) => isHere(run, other, (it) => !needed(it)));
    return spare < 0 ? notes : [...others.toSpliced(spare, 1), [key, note]];
  });
  return equal(noteOn(run, place), note);
}

/** Forgets the notes on children that are no longer wanted. */
export async function dropNotes(run: OwnerRun, isUnwanted: (place: string) => boolean): Promise<void> {
  const isDropped = (key: string): boolean => isHere(run, key, isUnwanted);
  if (!Object.keys(notesOf(run, run.subject.latest)).some(isDropped)) return;
  await editNotes(run, (notes) => notes.filter(([key]) => !isDropped(key)));
}

/** Puts back the notes that this process remembers, if `kubectl replace` has taken them off the owner. */
export async function restoreNotes(run: OwnerRun): Promise<void> {
  if (run.state.notes !== undefined) await editNotes(run, (notes) => notes);
}

/**
 * Removes every controller's private annotations from a copy of an object. A handler that passes annotations on to a pod
 * template would restart the Pods for each note.
 */
export function withoutPrivateAnnotations(object: KubeObject): KubeObject {
  const { annotations = {} } = object.metadata;
  const names = Object.keys(annotations);
  const hidden = names.filter(isPrivateName);
  for (const name of hidden) delete annotations[name];
  if (hidden.length > 0 && hidden.length === names.length) delete object.metadata.annotations;
  return object;
}

type Notes = [place: string, note: unknown][];

function keyFor(run: OwnerRun, place: string): string {
  return placeVia(run.cluster.name, place);
}

function isHere(run: OwnerRun, key: string, fits: (place: string) => boolean): boolean {
  const { cluster, place } = parsePlaceVia(key);
  return cluster === run.cluster.name && fits(place);
}

async function editNotes(run: OwnerRun, change: (notes: Notes) => Notes): Promise<void> {
  const { identity, state } = run;
  const name = nameOf(identity);
  let text: string | undefined;
  await run.subject.edit("running", (owner): Edit[] => {
    const after = change(Object.entries(notesOf(run, owner)));
    text = after.length > 0 ? JSON.stringify(respelt(after, owner.metadata.namespace, BESIDE)) : undefined;
    const edits = annotationEdits(owner, name, text);
    return edits.length > 0 ? [...edits, onlyVersion(owner)] : [];
  });
  state.notes = text;
}

function notesOf({ identity, state }: OwnerRun, owner: KubeObject): JsonObject {
  state.notes = owner.metadata.annotations?.[nameOf(identity)] ?? state.notes;
  const notes = state.notes && parseJson(state.notes);
  return isJsonObject(notes) ? respelt(Object.entries(notes), BESIDE, owner.metadata.namespace) : {};
}

function respelt(notes: Notes, from: string | undefined, to: string | undefined): JsonObject {
  return Object.fromEntries(
    notes.map(([place, note]) => [from && to ? place.replace(`/${from}/`, `/${to}/`) : place, note]),
  );
}

function nameOf(identity: Identity): string {
  return `${privatePrefixOf(identity)}notes`;
}
