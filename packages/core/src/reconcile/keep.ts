// A kept child must not refer to its owner, or the garbage collector would take it along.
import { editGuarded } from "../client/guarded-edit.ts";
import type { Edit } from "../json/diff.ts";
import type { KubeObject } from "../resource/object.ts";
import type { Declaration } from "./declaration.ts";
import type { Scope } from "./scope.ts";

/** Removes a reference to the owner that no apply of ours can, since another manager set it. */
export async function detach(
  { memory, signal }: Scope,
  { kind, name, namespace, client }: Declaration,
  live: KubeObject,
): Promise<KubeObject> {
  const plan = ({ metadata }: KubeObject): Edit[] => {
    const index = metadata.ownerReferences?.findIndex(({ uid }) => uid === memory.uid) ?? -1;
    if (index < 0) return [];
    const path = ["metadata", "ownerReferences", index];
    return [
      { op: "test", path: [...path, "uid"], value: memory.uid },
      { op: "remove", path },
    ];
  };
  const detached = await editGuarded(live, {
    plan,
    send: (patch) => client.patch(kind, name, patch, { type: "json", namespace }),
    reread: () => client.get(kind, name, { namespace }),
    signal,
  });
  return detached ?? live;
}
