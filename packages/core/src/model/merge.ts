// Kubernetes' strategic merge, over trees that remember which layer set each value. A value with nothing
// beneath it is merged onto nothing, so no `null` or directive reaches the result.
import { childOf, InputError, type ListTree, type MapTree, scalarOf, type Tree } from "@trimtab/yaml";
import { formatPath } from "@trimtab/protocol/record";
import { member, type Path } from "../json/value.ts";
import type { FieldSource } from "../definition/desired-state.ts";
import { firstPlaces, orderItems } from "./list-order.ts";

/** How a field merges. With none of these, a map merges by member and anything else is replaced. */
export interface Shape {
  /** It is a list whose items merge by these members. With none, it is a set of scalars. */
  readonly keys?: readonly string[];
  /** For each key, what an item that leaves it out has. */
  readonly keyDefaults?: readonly unknown[];
  /** It is a map that is replaced whole. */
  readonly replace?: true;
  /** The members of the map, or of the list's items. */
  readonly fields?: Readonly<Record<string, Shape>> | undefined;
  /** Every member of a map with free keys. */
  readonly values?: Shape;
}

/** A part of a layer, marked with lines. */
export type Patch = Tree<number | undefined>;

/** A part of the result. */
export type Merged = Tree<FieldSource>;

type MapPatch = MapTree<number | undefined>;

interface Place {
  readonly layer: string;
  readonly path: Path;
  readonly shape: Shape;
}

const ORDER = "$setElementOrder/";
const REMOVE = "$deleteFromPrimitiveList/";

/**
 * Merges one layer's object onto what the layers before it gave.
 *
 * @throws InputError
 */
export function mergeObject(base: Merged | undefined, patch: MapPatch, shape: Shape, layer: string): Merged {
  return mergeMap(base, patch, { layer, path: [], shape });
}

/** The `$patch` of a map, if it has one. */
export function directiveOf(patch: Patch): "delete" | "replace" | undefined {
  const directive = childOf(patch, "$patch");
  const value = scalarOf(directive);
  if (directive === undefined) return undefined;
  if (value === "delete" || value === "replace") return value;
  throw new InputError("$patch must be delete or replace", directive.mark);
}

function mergeValue(base: Merged | undefined, patch: Patch, place: Place): Merged {
  const { keys, fields } = place.shape;
  if (keys && patch.type !== "list") throw refuse(place, patch, "must be a list. Begin each item with -");
  if (fields && !keys && patch.type !== "map") throw refuse(place, patch, "must be a map");
  if (patch.type === "map") return mergeMap(base, patch, place);
  if (patch.type === "list") return mergeList(base, patch, place);
  return { type: "scalar", value: patch.value, mark: sourceOf(patch, place) };
}

function mergeMap(base: Merged | undefined, patch: MapPatch, place: Place): Merged {
  const mark = sourceOf(patch, place);
  const directive = directiveOf(patch);
  if (directive === "delete") return { type: "map", members: new Map(), mark };
  const inherits = base?.type === "map" && directive !== "replace" && !place.shape.replace;
  const before = inherits ? base.members : new Map<string, Merged>();
  const members = new Map(before);
  retainKeys(members, patch, place);

  const fields = [...patch.members].filter(([name]) => !isDirective(name));
  for (const [name, value] of fields) {
    const current = members.get(name);
    // kubectl empties a map that it is told to delete, and does not add one.
    const isAbsent = directiveOf(value) === "delete" && current?.type !== "map";
    if (scalarOf(value) === null || isAbsent) members.delete(name);
    else members.set(name, mergeValue(current, value, enter(place, name)));
  }

  for (const prefix of [ORDER, REMOVE]) {
    for (const [key, given] of patch.members) {
      if (!key.startsWith(prefix)) continue;
      const name = key.slice(prefix.length);
      const inner = enter(place, name);
      if (given.type !== "list") throw refuse(inner, given, `has a ${prefix.slice(0, -1)} that is no list`);
      const list = members.get(name);
      const identities = given.items.map((item) => requireIdentity(item, inner));
      if (prefix === ORDER) checkOrder(childOf(patch, name), identities, inner);
      if (list?.type !== "list") continue;
      const items =
        prefix === ORDER
          ? reorder(list.items, identities, before.get(name), childOf(patch, name), inner.shape)
          : without(list.items, identities, inner.shape);
      members.set(name, { type: "list", items, mark: sourceOf(given, place) });
    }
  }
  return { type: "map", members, mark };
}

function retainKeys(members: Map<string, Merged>, patch: MapPatch, place: Place): void {
  const given = patch.members.get("$retainKeys");
  if (!given) return;
  if (given.type !== "list") throw refuse(place, given, "has a $retainKeys that is no list");
  const retained = new Set(given.items.map(scalarOf));
  for (const [name, value] of patch.members) {
    if (retained.has(name) || isDirective(name) || scalarOf(value) === null) continue;
    throw refuse(enter(place, name), value, "is set, so $retainKeys must name it");
  }
  for (const name of members.keys()) if (!retained.has(name)) members.delete(name);
}

function mergeList(base: Merged | undefined, patch: ListTree<number | undefined>, place: Place): Merged {
  const { shape } = place;
  const mark = sourceOf(patch, place);
  const mergeItem = (current: Merged | undefined, item: Patch, index: number) =>
    mergeValue(current, item, { ...place, path: [...place.path, index], shape: { fields: shape.fields } });

  let inherits = base?.type === "list" && shape.keys !== undefined;
  const deleted: string[] = [];
  const given: { item: Patch; index: number; identity: string }[] = [];
  for (const [index, item] of patch.items.entries()) {
    const directive = directiveOf(item);
    if (directive === undefined) {
      given.push({ item, index, identity: shape.keys ? requireIdentity(item, place) : "" });
    } else if (directive === "delete") {
      if (!shape.keys?.length) throw refuse(place, item, `has no key to delete by. ${howToRemove(shape)}`);
      deleted.push(requireIdentity(item, place));
    } else if (item.type === "map" && item.members.size > 1) {
      // kubectl would drop the item, and every other that the list had.
      const advice = "Alone in an item, it replaces the whole list. To replace one item, use $retainKeys";
      throw refuse(place, item, `has an item with $patch: replace and other fields. ${advice}`);
    } else inherits = false;
  }
  if (!inherits || base?.type !== "list") {
    return { type: "list", items: given.map(({ item, index }) => mergeItem(undefined, item, index)), mark };
  }

  const identify = (item: Merged) => identityOf(item, shape) ?? "";
  const items = without(base.items, deleted, shape);
  const before = items.map(identify);
  const places = firstPlaces(before);
  const seen = new Set<string>();
  for (const { item, index, identity } of given) {
    if (seen.has(identity) && shape.keys?.length) {
      // kubectl would fold the two into one, and so lose one of 53/TCP and 53/UDP.
      const advice = "If both are meant, give the whole list, and add the item $patch: replace";
      throw refuse(place, item, `has two items with the same ${shape.keys.join(" and ")}. ${advice}`);
    }
    seen.add(identity);
    const at = places.get(identity) ?? items.length;
    places.set(identity, at);
    items[at] = mergeItem(items[at], item, index);
  }
  return { type: "list", items: orderItems(items, identify, [...seen], before), mark };
}

function checkOrder(patch: Patch | undefined, order: readonly string[], place: Place): void {
  let next = 0;
  for (const item of plainItems(patch)) {
    next = order.indexOf(requireIdentity(item, place), next) + 1;
    if (next === 0) throw refuse(place, item, "has an item that $setElementOrder lacks, or puts elsewhere");
  }
}

function reorder(
  items: readonly Merged[],
  order: readonly string[],
  base: Merged | undefined,
  patch: Patch | undefined,
  shape: Shape,
): Merged[] {
  const identify = (item: Tree<unknown>) => identityOf(item, shape) ?? "";
  const before = base?.type === "list" ? base.items.map(identify) : [];
  const patched = patch?.type === "list" ? patch.items : [];
  if (patched.some((item) => directiveOf(item) === "replace"))
    return orderItems(items, identify, order, before);
  // kubectl edits the list in place, so an added item counts as having had the slot that a deleted one freed.
  const deleted = new Set(patched.filter((item) => directiveOf(item) === "delete").map(identify));
  const slots = new Set([...before.filter((id) => !deleted.has(id)), ...plainItems(patch).map(identify)]);
  return orderItems(items, identify, order, [...slots].slice(0, before.length));
}

function plainItems(patch: Patch | undefined): Patch[] {
  return patch?.type === "list" ? patch.items.filter((item) => directiveOf(item) === undefined) : [];
}

function without(items: readonly Merged[], identities: readonly string[], shape: Shape): Merged[] {
  const unwanted = new Set<string | undefined>(identities);
  return items.filter((item) => !unwanted.has(identityOf(item, shape)));
}

function identityOf(item: Tree<unknown>, { keys = [], keyDefaults }: Shape): string | undefined {
  const values =
    keys.length === 0
      ? [scalarOf(item) ?? undefined]
      : keys.map((key, index) => scalarOf(childOf(item, key)) ?? keyDefaults?.[index]);
  return values.includes(undefined) ? undefined : JSON.stringify(values);
}

function requireIdentity(item: Patch, place: Place): string {
  const identity = identityOf(item, place.shape);
  if (identity !== undefined) return identity;
  const keys = place.shape.keys?.join(" and ");
  throw refuse(
    place,
    item,
    keys ? `merges by ${keys}, which an item lacks` : "has an item that is no scalar",
  );
}

function howToRemove({ keys }: Shape): string {
  return keys ? "Use $deleteFromPrimitiveList" : "It is replaced whole, so give the items that should stay";
}

function isDirective(name: string): boolean {
  return name === "$patch" || name === "$retainKeys" || name.startsWith(ORDER) || name.startsWith(REMOVE);
}

function enter({ layer, path, shape }: Place, name: string): Place {
  const field = shape.fields && (member(shape.fields, name) as Shape | undefined);
  return { layer, path: [...path, name], shape: field ?? shape.values ?? {} };
}

function sourceOf({ mark: line }: Patch, { layer }: Place): FieldSource {
  return line === undefined ? { layer } : { layer, line };
}

function refuse({ path }: Place, patch: Patch, problem: string): InputError {
  return new InputError(`${formatPath(path) || "The object"} ${problem}`, patch.mark);
}
