import type { Kind, ObjectMeta } from "./kind.ts";
import { DefinitionError, describeKind, nameProblems } from "./names.ts";
import type { ApiVersion, KindNames } from "./names.ts";
import { type ReadyWhen, readyWhenProblems, setReadyWhen } from "./ready-when.ts";

// Aliases, not interfaces: a user's declaration file can spell out an alias that the package does not export.

/** What every stored object of one kind has. */
export type Stored<TApiVersion extends string, TKind extends string> = {
  apiVersion: TApiVersion;
  kind: TKind;
  metadata: ObjectMeta;
};

/** What every body of one kind may have. */
export type Sent<TApiVersion extends string, TKind extends string> = {
  apiVersion?: TApiVersion;
  kind?: TKind;
  metadata?: Partial<ObjectMeta>;
};

/** Any part of `T`. An apply holds only its writer's fields, and the server checks the merged whole. */
export type Part<T> = T extends readonly (infer Item)[]
  ? readonly Part<Item>[]
  : T extends object
    ? { [Key in keyof T]?: Part<T[Key]> }
    : T;

/** The fields of a kind that was given no types. */
export type LooseFields = {
  spec?: Record<string, unknown>;
  status?: Record<string, unknown>;
};

type OwnFields<TFields> = {
  [Key in keyof TFields as Exclude<Key, keyof Sent<string, string>>]: TFields[Key];
};

/** A third party's kind, as `defineKind` returns it. */
export type ForeignKind<TApiVersion extends string, TKind extends string, TFields> = [TFields] extends [never]
  ? Kind<
      Stored<TApiVersion, TKind> & LooseFields,
      Sent<TApiVersion, TKind> & { spec?: object; status?: object; [field: string]: unknown }
    >
  : Kind<
      Stored<TApiVersion, TKind> & OwnFields<TFields>,
      Sent<TApiVersion, TKind> & Part<OwnFields<TFields>>
    >;

type FieldsOf<TFields> = [TFields] extends [never] ? LooseFields : OwnFields<TFields>;

/**
 * Names a kind whose CRD belongs to someone else, so that it can be read, owned or reconciled.
 *
 * ```ts
 * const Certificate = defineKind({
 *   group: "cert-manager.io", version: "v1", kind: "Certificate", readyWhen: "Ready",
 *   fields: {} as { spec: { secretName: string } },
 * });
 * ```
 */
export function defineKind<
  TGroup extends string,
  TVersion extends string,
  TKind extends string,
  TFields extends object = never,
>(
  definition: KindNames<TGroup, TVersion, TKind> & {
    /** The type of the fields beside `metadata`, written `{} as MyFields`. Nothing checks it at run time. */
    fields?: TFields;
    /**
     * When `isReady` holds for its objects: a condition's type, a function, or `"exists"` for a kind that never has
     * a status. Without it, an object is not ready until it has a status.
     */
    readyWhen?: ReadyWhen<NoInfer<Stored<ApiVersion<TGroup, TVersion>, TKind> & FieldsOf<TFields>>>;
  },
): NoInfer<ForeignKind<ApiVersion<TGroup, TVersion>, TKind, TFields>> {
  const problems = [...nameProblems(definition), ...readyWhenProblems(definition.readyWhen)];
  if (problems.length > 0) throw new DefinitionError(definition.kind, problems);
  const kind = describeKind(definition);
  setReadyWhen(kind, definition.readyWhen);
  return Object.freeze(kind) as ForeignKind<ApiVersion<TGroup, TVersion>, TKind, TFields>;
}
