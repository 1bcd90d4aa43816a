import type { BodyOf, Kind } from "@trimtab/core";
import { isJsonObject, toWire } from "@trimtab/core/json";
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
}

/**
 * Says by hand what the cluster holds of a kind: one object, a list of all that there are, or that an optional
 * kind is not served. An object that the record has too is merged into the recorded one.
 */
export function given<K extends Kind>(
  kind: K,
  objects: GivenBody<NoInfer<K>> | readonly GivenBody<NoInfer<K>>[] | "not served",
): Given {
  if (typeof kind?.plural !== "string") {
    throw new TypeError('The first argument of given must be a kind, such as Secret from "trimtab/kinds".');
  }
  if (objects === "not served") return { kind, bodies: [], isAll: true, isServed: false };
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
  return { kind, bodies, isAll, isServed: true };
}
