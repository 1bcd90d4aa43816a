import { childOf, InputError, toJson } from "@trimtab/yaml";
import { resolvePath } from "../json/value.ts";
import type { DesiredObject, DesiredState } from "../definition/desired-state.ts";
import { TerminalError } from "../definition/outcome.ts";
import type { BodyOf, Kind, KubeBody } from "../resource/kind.ts";
import { type Layer, readLayer, type Variables } from "./layer.ts";
import { directiveOf, type Merged, mergeObject } from "./merge.ts";
import { shapeOf } from "./shape.ts";
import { checkMetadata, targetOf } from "./target.ts";

/** What `buildModel` takes. */
export interface ModelOptions<K extends Kind = Kind> {
  /** The kinds that a layer may hold: the controller's `owns`, or some of them. */
  readonly kinds: readonly K[];
  /** The namespace of every namespaced object. A layer can name no other. */
  readonly namespace: string | undefined;
  /** Each replaces `${name}` in the string values of YAML layers, after parsing. */
  readonly variables?: Variables;
  /** Each overrides those before it. One that is `undefined` is left out. */
  readonly layers: readonly (Layer<NoInfer<K>> | undefined)[];
}

/** The objects that the layers add up to, in the order of their first mention. */
export interface Model<K extends Kind = Kind> extends DesiredState<K> {
  /** One object, if the layers leave it. Only the API server checks that a YAML layer fits the type. */
  get<TKind extends K>(kind: TKind, name: string): DesiredObject<TKind, BodyOf<TKind>> | undefined;
}

interface Entry<K extends Kind> {
  readonly kind: K;
  readonly name: string;
  readonly tree: Merged;
}

/**
 * Merges layers into the objects that should exist, as Kubernetes' strategic merge does. It needs no cluster.
 *
 * ```ts
 * const model = buildModel({
 *   kinds: [Deployment, Service],
 *   namespace,
 *   variables: { name },
 *   layers: [
 *     { name: "defaults", yaml },
 *     { name: "spec", objects: [{ kind: "Deployment", metadata: { name }, spec: { replicas } }] },
 *   ],
 * });
 * await ctx.applyAll(model);
 * ```
 *
 * @throws TerminalError with the reason `InvalidLayer`, which names the layer and the line.
 */
export function buildModel<K extends Kind>(options: ModelOptions<K>): Model<K> {
  const entries = new Map<string, Entry<K>>();
  for (const layer of options.layers) {
    if (layer === undefined) continue;
    try {
      addLayer(entries, layer, options);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const line = error.line === undefined ? "" : `, line ${error.line}`;
      throw new TerminalError(`Layer "${layer.name}"${line}: ${error.message}`, { reason: "InvalidLayer" });
    }
  }

  const objects = new Map([...entries].map(([key, entry]) => [key, finish(entry, options.namespace)]));
  return {
    objects: [...objects.values()],
    get: <TKind extends K>(kind: TKind, name: string) =>
      objects.get(keyOf(kind, name)) as DesiredObject<TKind, BodyOf<TKind>> | undefined,
  };
}

function addLayer<K extends Kind>(
  entries: Map<string, Entry<K>>,
  layer: Layer<K>,
  { kinds, namespace, variables = {} }: ModelOptions<K>,
): void {
  const lines = new Map<string, number | undefined>();
  for (const patch of readLayer(layer, variables)) {
    if (patch.type !== "map") {
      const advice = "Each has a kind and a metadata.name, and in YAML a line of --- is between them";
      throw new InputError(`Expected an object, not a ${patch.type}. ${advice}`, patch.mark);
    }
    const { kind, name } = targetOf(patch, kinds);
    const key = keyOf(kind, name);
    try {
      // To `kubectl apply` a repeat replaces the first, and to a merge it adds, so neither is assumed.
      const first = lines.get(key);
      if (first !== undefined) throw new InputError(`It is also on line ${first}. Join the two`, patch.mark);
      lines.set(key, patch.mark);
      checkMetadata(patch, kind, namespace);
      if (directiveOf(patch) === "delete") {
        entries.delete(key);
      } else {
        const tree = mergeObject(entries.get(key)?.tree, patch, shapeOf(kind), layer.name);
        entries.set(key, { kind, name, tree });
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`${kind.kind} ${name.slice(0, 253)}: ${error.message}`, error.line);
    }
  }
}

function finish<K extends Kind>({ kind, name, tree }: Entry<K>, namespace?: string): DesiredObject<K> {
  const merged = toJson(tree) as KubeBody;
  const place = kind.scope === "Namespaced" && namespace !== undefined ? { name, namespace } : { name };
  const metadata = { ...merged.metadata, ...place };
  return {
    kind,
    name,
    body: { apiVersion: kind.apiVersion, ...merged, metadata },
    sourceOf(path) {
      // Not the body, which the caller may have edited.
      const steps = path === undefined ? [] : resolvePath(toJson(tree), path);
      return steps?.reduce<Merged | undefined>(childOf, tree)?.mark;
    },
  };
}

function keyOf(kind: Kind, name: string): string {
  return `${kind.apiVersion}/${kind.kind}/${name}`;
}
