// `ctx.applyAll` for manifests, whose kinds have yet to be found, and may come from a CRD among them.
import { describeObject } from "@trimtab/protocol/record";
import { keyFor, kindId, placeOf } from "../cache/key.ts";
import { namespaceFor } from "../definition/declared.ts";
import type { DesiredObject } from "../definition/desired-state.ts";
import { valueAt } from "../json/value.ts";
import { groupOf, type KubeObject } from "../resource/kind.ts";
import { invalidManifest, type NamedManifest, readManifests } from "./manifests.ts";
import type { OwnerRun } from "./owner-run.ts";
import type { RunTimeKinds } from "./run-time-kinds.ts";

/** Gives the live objects, in the order of the manifests. `applyModel` applies those whose kinds have been found. */
export async function applyManifests(
  run: OwnerRun,
  kinds: RunTimeKinds,
  given: string | readonly unknown[],
  applyModel: (objects: DesiredObject[]) => Promise<KubeObject[]>,
): Promise<KubeObject[]> {
  const manifests = await readManifests(given);
  const live = new Map<object, KubeObject | undefined>();
  const applyServed = async (some: readonly NamedManifest[]): Promise<void> => {
    const found = await Promise.all(some.map((manifest) => kinds.find(manifest)));
    const objects = some.flatMap((body, index) => {
      const kind = found[index];
      return kind ? [{ kind, name: body.metadata.name, body, sourceOf: () => undefined }] : [];
    });
    checkDistinct(run, objects);
    const applied = await applyModel(objects);
    objects.forEach(({ body }, index) => live.set(body, applied[index]));
  };

  // These cannot even be tried out before their CRD is applied, since they may use a field that it adds.
  const defined = new Set(manifests.flatMap(definedBy));
  const isLate = ({ apiVersion, kind }: NamedManifest): boolean =>
    defined.has(`${groupOf(apiVersion)}/${kind}`);
  const late = manifests.filter(isLate);
  await applyServed(manifests.filter((manifest) => !isLate(manifest)));
  await Promise.all(late.map((manifest) => kinds.awaitServed(manifest)));
  await applyServed(late);

  // The rest has been applied all the same, since it may hold the program that installs the CRD.
  const isOptional = (manifest: NamedManifest): boolean =>
    run.cluster.name === undefined && run.definition.optional.has(kindId(manifest));
  const unserved = manifests.find((manifest) => !live.has(manifest) && !isOptional(manifest));
  if (unserved) throw kinds.notServed(unserved);
  return manifests.flatMap((manifest) => live.get(manifest) ?? []);
}

function definedBy(manifest: NamedManifest): string[] {
  if (kindId(manifest) !== "apiextensions.k8s.io/v1/CustomResourceDefinition") return [];
  return [[valueAt(manifest, ["spec", "group"]), valueAt(manifest, ["spec", "names", "kind"])].join("/")];
}

// Each run would write the one over the other.
function checkDistinct(run: OwnerRun, objects: readonly DesiredObject[]): void {
  const places = new Set<string>();
  for (const { kind, name, body } of objects) {
    const namespace = namespaceFor(run, kind, body.metadata?.namespace);
    const place = placeOf(kind, keyFor(namespace, name));
    if (places.has(place))
      throw invalidManifest(
        `Two manifests are for ${describeObject({ ...kind, namespace, name })}. Remove one.`,
      );
    places.add(place);
  }
}
