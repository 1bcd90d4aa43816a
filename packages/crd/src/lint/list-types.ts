// How server-side apply is told to merge a list or a map.
import { itemsOf, type OpenApiSchema, propertyOf } from "../input/index.ts";
import { checkChoice, quote, repeatsIn } from "./report.ts";
import { refuse, type Site } from "./site.ts";

const CODE = "bad-list-type";
const LIST_TYPE = "x-kubernetes-list-type";
const KEYS = "x-kubernetes-list-map-keys";
const MAP_TYPE = "x-kubernetes-map-type";

/** Checks a schema's list type, list keys and map type. */
export function checkListAndMapTypes(site: Site): void {
  const { schema, path, report } = site;
  const [listType, mapType] = [schema[LIST_TYPE], schema[MAP_TYPE]];
  if (mapType !== undefined) {
    checkChoice(report, "bad-map-type", [...path, MAP_TYPE], mapType, ["atomic", "granular"]);
    if (schema.type !== "object") refuse(site, "bad-map-type", MAP_TYPE, `${MAP_TYPE} needs type: object.`);
  }
  if (schema[KEYS]?.length && listType !== "map") refuse(site, CODE, KEYS, `Keys need ${LIST_TYPE}: map.`);
  if (listType === undefined) return;
  checkChoice(report, CODE, [...path, LIST_TYPE], listType, ["atomic", "set", "map"]);
  if (schema.type !== "array") return refuse(site, CODE, LIST_TYPE, `${LIST_TYPE} needs type: array.`);

  const items = itemsOf(schema);
  if (!items || (listType !== "set" && listType !== "map")) return;
  if (items.nullable)
    refuse(site, CODE, ["items", "nullable"], `The items of a ${listType} cannot be nullable.`);
  if (listType === "map") return checkKeys(site, items);
  if (items.type === "object" && items[MAP_TYPE] !== "atomic") {
    refuse(site, CODE, ["items", MAP_TYPE], `The objects in a set need ${MAP_TYPE}: atomic.`);
  }
  if (items.type === "array" && (items[LIST_TYPE] ?? "atomic") !== "atomic") {
    refuse(site, CODE, ["items", LIST_TYPE], "The lists in a set must be atomic.");
  }
}

function checkKeys(site: Site, items: OpenApiSchema): void {
  const keys = site.schema[KEYS] ?? [];
  if (keys.length === 0) refuse(site, CODE, LIST_TYPE, `A list of type map needs ${KEYS}.`);
  if (items.type !== "object") {
    return refuse(
      site,
      CODE,
      ["items", "type"],
      "A list of type map needs objects as items. For scalars, use set.",
    );
  }
  const refuseKey = (index: number, why: string) =>
    site.report.error(CODE, [...site.path, KEYS, index], `The key ${quote(keys[index] ?? "")} ${why}.`);
  const required = new Set(items.required);
  keys.forEach((key, index) => {
    const field = propertyOf(items, key);
    if (!field) refuseKey(index, "is not among the items' properties");
    else if (field.type === "object" || field.type === "array") refuseKey(index, "must be a scalar");
    else if (field.nullable) refuseKey(index, "cannot be nullable");
    else if (!required.has(key) && field.default === undefined)
      refuseKey(index, "must be required, or have a default");
  });
  for (const index of repeatsIn(keys)) refuseKey(index, "is listed twice");
}
