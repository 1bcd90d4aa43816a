// Reads and writes an object's inventory. An entry is stored before the first child that it stands for is made.
import { privatePrefixOf } from "../definition/identity.ts";
import { invalidChild } from "../definition/outcome.ts";
import { annotationEdits } from "../resource/metadata-edits.ts";
import type { KubeObject } from "../resource/kind.ts";
import type { OwnerRun } from "./owner-run.ts";
import { onlyVersion } from "./patch-version.ts";
import {
  distinct,
  type Entry,
  formatInventory,
  idOf,
  MOST_ENTRIES,
  parseInventory,
} from "./rules/inventory.ts";

/** As much of a run as it takes to read the inventory. */
interface Reader extends Pick<OwnerRun, "identity"> {
  readonly subject: { readonly latest: KubeObject };
  readonly state?: Pick<OwnerRun["state"], "inventory">;
}

const NONE: readonly Entry[] = [];
const parsed = new WeakMap<object, { text: string; entries: readonly Entry[] }>();
// A run asks for these two once for each child, and the lists that they are made from never change.
const merged = new WeakMap<readonly Entry[], { stored: readonly Entry[]; entries: readonly Entry[] }>();
const ids = new WeakMap<readonly Entry[], ReadonlySet<string>>();
const batches = new WeakMap<object, { next?: Batch | undefined; last: Promise<unknown> }>();

interface Batch {
  readonly added: Entry[];
  readonly written: Promise<void>;
}

/** What is stored, and what this process remembers, since `kubectl replace` takes annotations off. */
export function inventoryOf(run: Reader, owner = run.subject.latest): readonly Entry[] {
  const stored = storedOn(owner, run);
  const remembered = run.state?.inventory;
  if (!remembered) return stored;
  const known = merged.get(remembered);
  if (known?.stored === stored) return known.entries;
  const entries = distinct([...stored, ...remembered]);
  merged.set(remembered, { stored, entries });
  return entries;
}

/** Resolves once an entry is stored. Those that are added side by side share a write. */
export function addEntry(run: OwnerRun, entry: Entry): Promise<void> {
  if (idsOf(storedOn(run.subject.latest, run)).has(idOf(entry))) return Promise.resolve();
  const turns = batches.get(run.home) ?? { last: Promise.resolve() };
  batches.set(run.home, turns);
  if (!turns.next) {
    const added: Entry[] = [];
    const write = (): Promise<void> => {
      turns.next = undefined;
      return editInventory(run, (entries) => [...entries, ...added]);
    };
    turns.next = { added, written: (turns.last = turns.last.then(write, write)) };
  }
  turns.next.added.push(entry);
  return turns.next.written;
}

/** Stores what `change` makes of the entries. It sends nothing if they are stored already. */
export async function editInventory(
  run: OwnerRun,
  change: (entries: readonly Entry[]) => readonly Entry[],
): Promise<void> {
  let after = NONE;
  await run.home.subject.edit("running", (owner) => {
    after = distinct(change(inventoryOf(run, owner)));
    if (after.length > MOST_ENTRIES) {
      throw invalidChild(
        `One object can have children of ${MOST_ENTRIES} kinds, counting a kind once for each namespace and cluster. ` +
          `Divide them among several objects.`,
      );
    }
    const edits = annotationEdits(owner, nameOf(run), formatInventory(after, owner.metadata.namespace));
    return edits.length > 0 ? [...edits, onlyVersion(owner)] : [];
  });
  run.state.inventory = after.length > 0 ? after : undefined;
}

function storedOn({ metadata: { annotations, namespace } }: KubeObject, run: Reader): readonly Entry[] {
  const text = annotations?.[nameOf(run)];
  if (!annotations || text === undefined) return NONE;
  const known = parsed.get(annotations);
  const entries = known?.text === text ? known.entries : parseInventory(text, namespace);
  parsed.set(annotations, { text, entries });
  return entries;
}

function idsOf(entries: readonly Entry[]): ReadonlySet<string> {
  const known = ids.get(entries) ?? new Set(entries.map(idOf));
  ids.set(entries, known);
  return known;
}

function nameOf({ identity }: Reader): string {
  return `${privatePrefixOf(identity)}inventory`;
}
