// Which object a part of a layer is about, and whether a layer may say what it says of it.
import { childOf, InputError, scalarOf } from "@trimtab/yaml";
import { formatPath } from "@trimtab/protocol/record";
import type { Kind } from "../resource/kind.ts";
import type { Patch } from "./merge.ts";

// The rest belongs to the server or to Trimtab, and would make an apply conditional or change the owner.
const METADATA = ["name", "namespace", "labels", "annotations", "finalizers"];

/** The kind and the name of the object that a patch is for. */
export function targetOf<K extends Kind>(patch: Patch, kinds: readonly K[]): { kind: K; name: string } {
  const kind = kindOf(patch, kinds);
  const given = childOf(childOf(patch, "metadata"), "name");
  const name = scalarOf(given);
  if (typeof name === "string" && name !== "") return { kind, name };
  const advice = typeof name === "number" || typeof name === "boolean" ? " as text. Put it in quotes" : "";
  throw new InputError(`The ${kind.kind} needs a metadata.name${advice}`, (given ?? patch).mark);
}

/** Refuses metadata that is not a layer's to set. */
export function checkMetadata(patch: Patch, kind: Kind, namespace: string | undefined): void {
  const metadata = childOf(patch, "metadata");
  if (metadata?.type !== "map") return;
  for (const [field, value] of metadata.members) {
    if (scalarOf(value) === null || field.startsWith("$")) continue;
    if (!METADATA.includes(field)) {
      const message = `${formatPath(["metadata", field])} cannot be set. A layer can set ${METADATA.join(", ")}`;
      throw new InputError(message, value.mark);
    }
    if (field === "labels" || field === "annotations") checkTexts(value, field);
    if (field === "namespace" && (kind.scope === "Cluster" || scalarOf(value) !== namespace)) {
      const problem =
        kind.scope === "Cluster" ? "The kind is cluster-scoped" : "A layer cannot choose another namespace";
      throw new InputError(`${problem}. Remove metadata.namespace`, value.mark);
    }
  }
}

function checkTexts(map: Patch, field: string): void {
  if (map.type !== "map") throw new InputError(`metadata.${field} must be a map`, map.mark);
  for (const [key, value] of map.members) {
    const text = scalarOf(value);
    if (typeof text === "string" || text === null || key === "$retainKeys") continue;
    throw new InputError(
      `${formatPath(["metadata", field, key])} must be text. Put it in quotes`,
      value.mark,
    );
  }
}

function kindOf<K extends Kind>(patch: Patch, kinds: readonly K[]): K {
  const givenKind = childOf(patch, "kind");
  const name = scalarOf(givenKind);
  if (typeof name !== "string") throw new InputError("The object needs a kind", (givenKind ?? patch).mark);
  const namesakes = kinds.filter(({ kind }) => kind === name);
  if (namesakes.length === 0) {
    const allowed = kinds.map(({ kind }) => kind).join(", ");
    const quoted = JSON.stringify(name.slice(0, 80));
    throw new InputError(`The kind ${quoted} is not allowed. A layer can hold: ${allowed}`, givenKind?.mark);
  }

  const givenVersion = childOf(patch, "apiVersion");
  const versions = [...new Set(namesakes.map(({ apiVersion }) => apiVersion))];
  const version = givenVersion === undefined && versions.length === 1 ? versions[0] : scalarOf(givenVersion);
  const kind = namesakes.find(({ apiVersion }) => apiVersion === version);
  if (kind) return kind;
  throw new InputError(
    `The ${name} needs apiVersion: ${versions.join(" or ")}`,
    (givenVersion ?? patch).mark,
  );
}
