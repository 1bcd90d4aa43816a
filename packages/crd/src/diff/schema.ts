// Walks two structural schemas side by side.
import type { Path } from "../finding/index.ts";
import { canonical, type OpenApiSchema, propertyOf } from "../input/index.ts";
import { breaking, type Change, type Pair, risky, shown } from "./change.ts";
import { tightenedConstraints } from "./constraints.ts";

type Schemas = Pair<OpenApiSchema>;

const PRESERVE = "x-kubernetes-preserve-unknown-fields";
const EMBEDDED = "x-kubernetes-embedded-resource";
const ANYTHING: OpenApiSchema = { [PRESERVE]: true };
// Every resource has these, whether or not its schema names them.
const IMPLIED: Readonly<Record<string, OpenApiSchema>> = {
  apiVersion: { type: "string" },
  kind: { type: "string" },
  metadata: { type: "object" },
};
const IMPLIED_METADATA: Readonly<Record<string, OpenApiSchema>> = {
  name: { type: "string" },
  generateName: { type: "string" },
};

/** The changes between two versions' schemas, whose pair has the version for its subject. */
export function diffSchemas(root: Schemas): Change[] {
  const changes: Change[] = [];

  function visit(pair: Schemas, field: string, implied: typeof IMPLIED): void {
    const [before, after] = [typeOf(pair.old), typeOf(pair.new)];
    if (before !== after) {
      changes.push(breaking(pair, ["new", "type"], "type-changed", `changed from ${before} to ${after}.`));
      return;
    }
    for (const found of [tightenedConstraints(pair), changedHandling(pair), newlyRequired(pair, named)]) {
      for (const change of found) changes.push(change);
    }

    const descend = (inner: string, old: Child, next: Child, names: typeof IMPLIED = {}) => {
      const paths = { old: [...pair.paths.old, ...old.steps], new: [...pair.paths.new, ...next.steps] };
      const child = { old: old.schema, new: next.schema, paths, subject: `${root.subject} ${inner}` };
      visit(child, inner, old.schema[EMBEDDED] ? IMPLIED : names);
    };
    function named(name: string): string {
      return `${root.subject} ${join(field, name)}`;
    }

    const listed = [pair.old, pair.new].flatMap((schema) => Object.keys(schema.properties ?? {}));
    for (const name of new Set(listed)) {
      const [old, next] = [fieldOf(pair.old, name, implied), fieldOf(pair.new, name, implied)];
      const member = { ...pair, subject: named(name) };
      if (!old) continue;
      if (!next) {
        const predicate = "was removed, so stored objects lose it and clients cannot set it.";
        changes.push(breaking(member, ["old", ...old.steps], "field-removed", predicate));
      } else if (next.schema === ANYTHING) {
        const predicate = "is no longer declared. Its values are kept, but neither checked nor defaulted.";
        changes.push(risky(member, ["old", ...old.steps], "field-undeclared", predicate));
      } else {
        descend(
          join(field, name),
          old,
          next,
          implied === IMPLIED && name === "metadata" ? IMPLIED_METADATA : {},
        );
      }
    }

    const [oldValues, newValues] = [valuesOf(pair.old), valuesOf(pair.new)];
    if (oldValues && newValues && newValues.schema !== ANYTHING) {
      descend(`${field}[*]`, oldValues, newValues);
    } else if (oldValues && !newValues && oldValues.schema !== ANYTHING) {
      const predicate = "is no longer a map, so stored objects lose its entries.";
      changes.push(breaking(pair, ["old", ...oldValues.steps], "field-removed", predicate));
    }
    if (pair.new.items) {
      const steps = ["items"];
      descend(
        `${field}[*]`,
        { schema: pair.old.items ?? ANYTHING, steps },
        { schema: pair.new.items, steps },
      );
    }
  }

  visit(root, "", IMPLIED);
  return changes;
}

interface Child {
  readonly schema: OpenApiSchema;
  readonly steps: Path;
}

// The schema that holds for a field, or none if the field is pruned.
function fieldOf(parent: OpenApiSchema, name: string, implied: typeof IMPLIED): Child | undefined {
  const schema = propertyOf(parent, name) ?? propertyOf({ properties: implied }, name);
  return schema ? { schema, steps: ["properties", name] } : valuesOf(parent);
}

// The schema that holds for fields that have none of their own.
function valuesOf({ additionalProperties, [PRESERVE]: preserves }: OpenApiSchema): Child | undefined {
  const steps = ["additionalProperties"];
  if (additionalProperties)
    return { schema: additionalProperties === true ? {} : additionalProperties, steps };
  return preserves ? { schema: ANYTHING, steps: [PRESERVE] } : undefined;
}

function join(field: string, name: string): string {
  if (!/^[\w$-]{1,100}$/.test(name)) return `${field}[${shown(name)}]`;
  return field === "" ? name : `${field}.${name}`;
}

function typeOf(schema: OpenApiSchema): string {
  return schema["x-kubernetes-int-or-string"] ? "integer or string" : schema.type || "any type";
}

function* newlyRequired(pair: Schemas, named: (name: string) => string): Generator<Change> {
  const before = new Set(pair.old.required);
  for (const [index, name] of (pair.new.required ?? []).entries()) {
    // A default is filled in before the check, also in objects that are read from storage.
    if (before.has(name) || propertyOf(pair.new, name)?.default !== undefined) continue;
    const predicate =
      "is now required, so objects without it are refused. Give it a default, or leave it optional.";
    yield breaking(
      { ...pair, subject: named(name) },
      ["new", "required", index],
      "field-required",
      predicate,
    );
  }
}

// How a value is pruned, defaulted and merged.
function* changedHandling(pair: Schemas): Generator<Change> {
  const { old, new: next } = pair;
  const at = (keyword: keyof OpenApiSchema) =>
    [next[keyword] === undefined ? "old" : "new", keyword] as const;

  if (old.nullable && !next.nullable) {
    yield breaking(
      pair,
      at("nullable"),
      "nullable-removed",
      "is no longer nullable, so a null is dropped or refused.",
    );
  }
  if (old[PRESERVE] && !next[PRESERVE]) {
    const predicate = "no longer keeps unknown fields, so stored objects lose them.";
    yield breaking(pair, at(PRESERVE), "unknown-fields-pruned", predicate);
  }
  if (Boolean(old[EMBEDDED]) !== Boolean(next[EMBEDDED])) {
    const predicate = next[EMBEDDED]
      ? "is now an embedded resource, so it needs apiVersion and kind."
      : "is no longer an embedded resource, so its apiVersion, kind and metadata may be lost.";
    yield breaking(pair, at(EMBEDDED), "embedding-changed", predicate);
  }

  if (canonical(old.default) !== canonical(next.default)) {
    const now = next.default === undefined ? "has no default" : `has the default ${shown(next.default)}`;
    const was = old.default === undefined ? "none" : shown(old.default);
    const predicate = `${now} (it was ${was}), so leaving it out means something else.`;
    yield (old.default === undefined ? risky : breaking)(pair, at("default"), "default-changed", predicate);
  }

  for (const [what, usual] of [
    ["list", "atomic"],
    ["map", "granular"],
  ] as const) {
    const keyword = `x-kubernetes-${what}-type` as const;
    const [before = usual, after = usual] = [old[keyword], next[keyword]];
    if (before === after) continue;
    const duplicates = what === "list" && after !== usual ? ", and duplicates are refused" : "";
    const predicate = `changed its ${what} type from ${before} to ${after}, so an apply merges it differently${duplicates}.`;
    yield breaking(pair, at(keyword), `${what}-type-changed`, predicate);
  }
  const keyword = "x-kubernetes-list-map-keys";
  const [before, after] = [old[keyword], next[keyword]];
  if (before && after && canonical(before.toSorted()) !== canonical(after.toSorted())) {
    const predicate = `changed its keys from ${shown(before)} to ${shown(after)}, so items are matched differently.`;
    yield breaking(pair, at(keyword), "list-keys-changed", predicate);
  }
}
