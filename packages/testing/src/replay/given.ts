import type { BodyOf, Kind } from "@trimtab/core";
import { checkOptionNames, isJsonObject, toWire } from "@trimtab/core/json";
import { foldStringData } from "@trimtab/core/replay";

type Sparse<T> = T extends readonly (infer TItem)[]
  ? readonly Sparse<TItem>[]
  : T extends object
    ? { readonly [Key in keyof T]?: Sparse<T[Key]> | null }
    : T;

/** An object by hand. It needs a name, and only those other fields that the handler looks at. */
export type GivenBody<K extends Kind> = Sparse<BodyOf<K>> & { readonly metadata: { readonly name: string } };

/** What `given` makes, for `replay`. */
export interface Given {
  readonly kind: Kind;
  readonly bodies: readonly Readonly<Record<string, unknown>>[];
  /** Whether the cluster holds no others, apart from those in the record. */
  readonly isAll: boolean;
  readonly isServed: boolean;
  readonly cluster?: string | undefined;
}

/**
 * Says by hand what the cluster holds of a kind: one object, a list of all that there are, or that the kind is
 * not served. An object that the record has too is merged into the recorded one. `cluster` is a name as records have
 * it, such as `secret/prod`.
 */
export function given<K extends Kind>(
  kind: K,
  objects: GivenBody<NoInfer<K>> | readonly GivenBody<NoInfer<K>>[] | "not served",
  options: { readonly cluster?: string | undefined } = {},
): Given {
  if (typeof kind?.plural !== "string") {
    throw new TypeError('The first argument of given must be a kind, such as Secret from "trimtab/kinds".');
  }
  checkOptionNames(options, { cluster: true }, "given");
  const { cluster } = options;
  if (cluster !== undefined && !/^(secret|serviceaccount)\/./.test(cluster))
    throw new TypeError('The cluster of given is a name such as "secret/prod" or "serviceaccount/deployer".');
  if (objects === "not served") return { kind, bodies: [], isAll: true, isServed: false, cluster };
  const isAll = Array.isArray(objects);
  const bodies = (isAll ? (objects as unknown[]) : [objects]).map((body) => {
    if (!isJsonObject(body) || !isJsonObject(body.metadata) || typeof body.metadata.name !== "string") {
      throw new TypeError(
        `Each ${kind.kind} needs a name: given(${kind.kind}, { metadata: { name: "a" } }).`,
      );
    }
    const copy = toWire({ ...body, apiVersion: kind.apiVersion, kind: kind.kind });
    foldStringData(copy);
    return copy;
  });
  return { kind, bodies, isAll, isServed: true, cluster };
}
