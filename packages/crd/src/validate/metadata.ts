// `metadata` is not the CRD's to describe: the API server reads it as its own ObjectMeta, in embedded resources too.
import type { Path, Problem } from "../finding/index.ts";
import { bytesIn, type NameRule, NAMES, parseTime } from "../grammar/index.ts";
import { OBJECT_META, type Shape } from "../input/fields.ts";
import { isObject } from "../input/index.ts";
import { type Fields, isList, memberOf, refusal, shown, unknownField } from "./json.ts";

const isTime = (value: unknown) => typeof value === "string" && parseTime(value) !== undefined;
const SCALARS = new Map<Shape, [wanted: string, fits: (value: unknown) => boolean]>([
  ["string", ["a string", (value) => typeof value === "string"]],
  ["int64", ["an integer", (value) => typeof value === "bigint" || Number.isInteger(value)]],
  ["boolean", ["true or false", (value) => typeof value === "boolean"]],
  ["time", ["a time such as 2030-01-31T12:00:00Z", isTime]],
]);

const MAX_ANNOTATION_BYTES = 256 * 1024;

/** The metadata without what is empty, unknown or of the wrong type. The last two are added to `problems`. */
export function decodeMetadata(metadata: unknown, path: Path, problems: Problem[]): unknown {
  return read(metadata, OBJECT_META, path, problems) ?? {};
}

function read(value: unknown, shape: Shape, path: Path, problems: Problem[]): unknown {
  if (value === null) return undefined;
  const wrong = (wanted: string) => {
    const hint = wanted === "a string" && typeof value !== "object" ? " Put it in quotes." : "";
    return void problems.push(refusal("type", path, `Must be ${wanted}, not ${shown(value)}.${hint}`));
  };
  if (typeof shape === "string") {
    const [wanted = "", fits] = SCALARS.get(shape) ?? [];
    return !fits || fits(value) ? value : wrong(wanted);
  }
  if ("list" in shape) {
    if (!isList(value)) return wrong("a list");
    return value.map((item, index) => read(item, shape.list, [...path, index], problems) ?? "");
  }
  if (!isObject(value)) return wrong("an object");
  const members = Object.entries(value).flatMap(([name, member]): [string, unknown][] => {
    const at = [...path, name];
    if ("map" in shape) return [[name, read(member, shape.map, at, problems) ?? ""]];
    const own = shape.fields.get(name);
    if (!own) problems.push(unknownField(name, at, [...shape.fields.keys()]));
    const kept = own && read(member, own, at, problems);
    return kept === undefined || kept === "" ? [] : [[name, kept]];
  });
  return Object.fromEntries(members);
}

// An embedded resource may be of a kind, such as a Role, whose names are freer than a custom resource's.
const PATH_SEGMENT: NameRule = {
  fits: (text) => !/^\.\.?$|[/%]/.test(text),
  shape: 'without "/" or "%", and neither "." nor ".."',
};

/** Checks the `apiVersion`, `kind` and decoded `metadata` of a whole object, or of one that is embedded at `path`. */
export function checkResource(object: Fields, path: Path, problems: Problem[]): void {
  const isEmbedded = path.length > 0;
  const { apiVersion, kind, metadata } = object;
  const refuse = (at: Path, message: string, atKey = false) =>
    problems.push(refusal("metadata", [...path, "metadata", ...at], message, atKey));
  const check = (at: Path, text: unknown, rule: NameRule, atKey = false) => {
    if (typeof text !== "string" || rule.fits(text)) return;
    refuse(at, `${shown(text)} is not allowed: it must be ${rule.shape}.`, atKey);
  };

  if (isEmbedded && (typeof apiVersion !== "string" || !/^(?=.)[^/]*\/?[^/]*$/.test(apiVersion))) {
    problems.push(
      refusal(
        "metadata",
        [...path, "apiVersion"],
        'An embedded object needs an apiVersion, such as "apps/v1".',
      ),
    );
  }
  if (isEmbedded && (typeof kind !== "string" || !NAMES.dns1035Label.fits(kind.toLowerCase()))) {
    problems.push(
      refusal("metadata", [...path, "kind"], 'An embedded object needs a kind, such as "Deployment".'),
    );
  }
  const { name, generateName, namespace, generation, labels, annotations, finalizers, ownerReferences } =
    isObject(metadata) ? metadata : ({} as Fields);

  if (!isEmbedded && name === undefined) {
    problems.push(refusal("required", ["metadata", "name"], "The object needs a name, or a generateName."));
  }
  check(["name"], name, isEmbedded ? PATH_SEGMENT : NAMES.dns1123Subdomain);
  const start = isEmbedded ? PATH_SEGMENT : NAMES.dns1123Subdomain;
  const finished = (text: string) => (isEmbedded ? `${text}a` : text.replace(/.-$/, "a"));
  check(["generateName"], generateName, { ...start, fits: (text) => start.fits(finished(text)) });
  check(["namespace"], namespace, NAMES.dns1123Label);
  if (isEmbedded && Number(generation) < 0) refuse(["generation"], "Must be at least 0.");

  for (const [key, text] of Object.entries(isObject(labels) ? labels : {})) {
    check(["labels", key], key, NAMES.qualifiedName, true);
    check(["labels", key], text, NAMES.labelValue);
  }
  const notes = Object.entries(isObject(annotations) ? annotations : {});
  for (const [key] of notes) check(["annotations", key], key.toLowerCase(), NAMES.qualifiedName, true);
  const bytes = bytesIn(notes.flat().join(""));
  if (bytes > MAX_ANNOTATION_BYTES) {
    refuse(
      ["annotations"],
      `Annotations may hold ${MAX_ANNOTATION_BYTES} bytes, and these hold ${bytes}.`,
      true,
    );
  }

  if (isList(finalizers)) {
    finalizers.forEach((text, index) => check(["finalizers", index], text, NAMES.qualifiedName));
    if (finalizers.includes("orphan") && finalizers.includes("foregroundDeletion")) {
      refuse(["finalizers"], 'Keep only one of "orphan" and "foregroundDeletion".');
    }
  }

  const controllers = new Set<string>();
  for (const [index, owner] of (isList(ownerReferences) ? ownerReferences : []).entries()) {
    const at = ["ownerReferences", index];
    const missing = ["apiVersion", "kind", "name", "uid"].filter((field) => !memberOf(owner, field));
    const version = memberOf(owner, "apiVersion");
    if (missing.length > 0) refuse(at, `An owner reference needs ${missing.join(", ")}.`);
    else if (!/^([^/]*\/)?[^/]+$/.test(String(version)))
      refuse([...at, "apiVersion"], "Must be GROUP/VERSION.");
    else if (version === "v1" && memberOf(owner, "kind") === "Event")
      refuse(at, "An Event cannot be an owner.");
    // The API server drops a repeated reference before it counts.
    if (
      memberOf(owner, "controller") &&
      controllers.add(isEmbedded ? `${index}` : JSON.stringify(owner)).size > 1
    ) {
      refuse([...at, "controller"], "Only one owner can be the controller.");
    }
  }
}
