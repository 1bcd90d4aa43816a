import type { Crd, CrdVersion, OpenApiSchema } from "../input/index.ts";
import { breaking, type Change, type Pair, risky, shown } from "./change.ts";
import { diffSchemas } from "./schema.ts";

type Spec = Crd["spec"];

/**
 * What would break stored objects or clients if `next` replaced `old`. Both are plain JSON. `old` may come
 * from the API server, whose defaults count as no change, and whose `status.storedVersions` is heeded.
 */
export function diffCrd(old: Crd, next: Crd): Change[] {
  const paths = { old: ["spec"], new: ["spec"] };
  const specs = { old: old.spec, new: next.spec, paths, subject: old.metadata.name };
  const changes = [
    ...identity(specs),
    ...versions(specs, old.status?.storedVersions ?? []),
    ...storage(specs),
  ];
  return changes.map((change) => ({ ...change, atKey: change.side === "old" }));
}

function* identity(specs: Pair<Spec>): Generator<Change> {
  const { old, new: next } = specs;
  for (const field of ["group", "scope"] as const) {
    if (old[field] === next[field]) continue;
    const predicate = `changed its ${field} from ${old[field]} to ${next[field]}, which cannot be done in place.`;
    yield breaking(specs, ["new", field], `${field}-changed`, predicate);
  }

  const [before, after] = [namesOf(old), namesOf(next)];
  for (const name of ["kind", "plural", "singular", "listKind"] as const) {
    // Names that only follow the kind are no news.
    const follows = !next.names[name] && before.kind !== after.kind;
    if (before[name] === after[name] || follows) continue;
    const predicate = `changed its ${name} from ${before[name]} to ${after[name]}, which clients ask for.`;
    yield breaking(specs, ["new", "names", name], "name-changed", predicate);
  }
  for (const [list, noun, report] of [
    ["shortNames", "short name", breaking],
    ["categories", "category", risky],
  ] as const) {
    const kept = new Set(next.names[list]);
    for (const [index, name] of (old.names[list] ?? []).entries()) {
      if (kept.has(name)) continue;
      const predicate = `lost the ${noun} ${shown(name)}, so kubectl no longer finds it by that.`;
      yield report(specs, ["old", "names", list, index], "name-removed", predicate);
    }
  }

  if (converts(old) && !converts(next)) {
    const predicate = "lost its conversion webhook, so stored objects are served unconverted.";
    const report = next.versions.length > 1 ? breaking : risky;
    yield report(specs, ["old", "conversion", "strategy"], "conversion-removed", predicate);
  }
  if (old.preserveUnknownFields && !next.preserveUnknownFields) {
    const predicate = "no longer keeps unknown fields, so stored objects lose them.";
    yield breaking(specs, ["old", "preserveUnknownFields"], "unknown-fields-pruned", predicate);
  }
}

function namesOf({ names: { kind, plural, singular, listKind } }: Spec) {
  return { kind, plural, singular: singular || kind.toLowerCase(), listKind: listKind || `${kind}List` };
}

function converts(spec: Spec): boolean {
  return spec.conversion?.strategy === "Webhook";
}

function* versions(specs: Pair<Spec>, storedVersions: readonly string[]): Generator<Change> {
  const indexes = new Map(specs.new.versions.map(({ name }, index) => [name, index]));
  for (const [index, old] of specs.old.versions.entries()) {
    const stored = old.storage === true || storedVersions.includes(old.name);
    const pair = versionPair(specs, index, indexes.get(old.name) ?? -1);
    if (pair) {
      if (old.served || stored) yield* [...serving(pair), ...diffSchemas(schemasOf(pair))];
      continue;
    }
    const at = ["old", "versions", index, "name"] as const;
    const dropped = `dropped the version ${old.name}`;
    if (stored) {
      const advice = "Keep it until they are rewritten and it is out of status.storedVersions.";
      yield breaking(specs, at, "version-removed", `${dropped}, in which objects are stored. ${advice}`);
    } else if (old.served) {
      yield breaking(specs, at, "version-removed", `${dropped}, so its clients get 404.`);
    } else if (storedVersions.length === 0) {
      const advice = "The API server refuses that if it is still in status.storedVersions.";
      yield risky(specs, at, "version-removed", `${dropped}, which was not served. ${advice}`);
    }
  }
}

function versionPair(specs: Pair<Spec>, oldIndex: number, newIndex: number): Pair<CrdVersion> | undefined {
  const [old, next] = [specs.old.versions[oldIndex], specs.new.versions[newIndex]];
  const paths = { old: ["spec", "versions", oldIndex], new: ["spec", "versions", newIndex] };
  return old && next && { old, new: next, paths, subject: `${specs.old.names.kind} ${old.name}` };
}

function schemasOf({ old, new: next, paths, subject }: Pair<CrdVersion>): Pair<OpenApiSchema> {
  const steps = ["schema", "openAPIV3Schema"];
  const open = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
  return {
    old: old.schema?.openAPIV3Schema ?? open,
    new: next.schema?.openAPIV3Schema ?? open,
    paths: { old: [...paths.old, ...steps], new: [...paths.new, ...steps] },
    subject,
  };
}

function* serving(pair: Pair<CrdVersion>): Generator<Change> {
  const { old, new: next } = pair;
  if (!old.served) return;
  if (!next.served) {
    yield breaking(
      pair,
      ["new", "served"],
      "version-unserved",
      "is no longer served, so its clients get 404.",
    );
    return;
  }

  for (const name of ["status", "scale"] as const) {
    if (!old.subresources?.[name] || next.subresources?.[name]) continue;
    const predicate = `lost the ${name} subresource, so /${name} gives 404.`;
    yield breaking(pair, ["old", "subresources", name], "subresource-removed", predicate);
  }
  if (!old.subresources?.status && next.subresources?.status) {
    const predicate =
      "gained the status subresource, so a status that is written with the object is ignored.";
    yield risky(pair, ["new", "subresources", "status"], "subresource-added", predicate);
  }
  const [oldScale, newScale] = [old.subresources?.scale, next.subresources?.scale];
  for (const name of ["specReplicasPath", "statusReplicasPath", "labelSelectorPath"] as const) {
    if (!oldScale?.[name] || !newScale || oldScale[name] === newScale[name]) continue;
    const predicate = `changed its scale's ${name} from ${oldScale[name]} to ${newScale[name] ?? "none"}.`;
    yield breaking(pair, ["new", "subresources", "scale", name], "scale-changed", predicate);
  }

  const selectable = new Set(next.selectableFields?.map(({ jsonPath }) => jsonPath));
  for (const [index, { jsonPath }] of (old.selectableFields ?? []).entries()) {
    if (selectable.has(jsonPath)) continue;
    const predicate = `can no longer be selected by ${jsonPath}, so lists and watches that do are refused.`;
    yield breaking(pair, ["old", "selectableFields", index], "selectable-field-removed", predicate);
  }
}

// With no webhook, an object of any version is pruned by the storage version's schema when it is written.
function* storage(specs: Pair<Spec>): Generator<Change> {
  const storageOf = (spec: Spec) => spec.versions.findIndex((version) => version.storage);
  const pair = versionPair(specs, storageOf(specs.old), storageOf(specs.new));
  if (!pair || pair.old.name === pair.new.name) return;
  const predicate = `is no longer the storage version, but objects stay in it until they are rewritten as ${pair.new.name}.`;
  yield risky(pair, ["new", "storage"], "storage-changed", predicate);
  if (converts(specs.new)) return;

  const subject = `With no conversion webhook, in the new storage version ${pair.new.name},`;
  const lossy = ["field-removed", "type-changed", "unknown-fields-pruned"];
  yield* diffSchemas({ ...schemasOf(pair), subject }).filter(({ code }) => lossy.includes(code));
}
