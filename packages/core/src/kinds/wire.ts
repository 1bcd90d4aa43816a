// The models of @kubernetes/client-node describe what its serializer returns. We do not use that serializer,
// so these types turn each model back into the JSON that the server sends.
import type { Sent, Stored } from "../resource/define-kind.ts";
import { groupOf, type Kind, type KubeObject, type Scope } from "../resource/kind.ts";
import { describeKind } from "../resource/names.ts";
import type { ByKind } from "./enums.ts";

interface WireNames {
  _continue: "continue";
  _default: "default";
  _enum: "enum";
  _from: "from";
  _int: "int";
  ref: "$ref";
  schema: "$schema";
  x_kubernetes_embedded_resource: "x-kubernetes-embedded-resource";
  x_kubernetes_int_or_string: "x-kubernetes-int-or-string";
  x_kubernetes_list_map_keys: "x-kubernetes-list-map-keys";
  x_kubernetes_list_type: "x-kubernetes-list-type";
  x_kubernetes_map_type: "x-kubernetes-map-type";
  x_kubernetes_preserve_unknown_fields: "x-kubernetes-preserve-unknown-fields";
  x_kubernetes_validations: "x-kubernetes-validations";
}

// A CRD's version has a field that really is named `schema`. Only in a JSON schema, beside `ref`, is it `$schema`.
type Renamed<T> = keyof T & ("ref" extends keyof T ? keyof WireNames : Exclude<keyof WireNames, "schema">);

// The models have `string` for every enum. `TEnums` is the part of enums.ts for the same place, or `unknown`.
type Below<TEnums, Key> = Key extends keyof TEnums ? TEnums[Key] : unknown;

// TypeScript keeps a field's doc comment through a mapping that filters keys, but not through one that
// renames them. So the few renamed fields are mapped apart.
type WireFields<T, TEnums> = string extends keyof T
  ? Record<string, Wire<T[keyof T], TEnums>>
  : [Renamed<T>] extends [never]
    ? { [Key in keyof T]: Wire<T[Key], Below<TEnums, Key>> }
    : { [Key in keyof T as Exclude<Key, Renamed<T>>]: Wire<T[Key], Below<TEnums, Key>> } & {
        [Key in Renamed<T> as WireNames[Key]]?: Wire<T[Key], Below<TEnums, WireNames[Key]>>;
      };

/** A model as it is on the wire. */
export type Wire<T, TEnums = unknown> = unknown extends T
  ? unknown
  : T extends Date
    ? string
    : T extends (infer Item)[]
      ? Wire<Item, TEnums>[]
      : T extends object
        ? WireFields<T, TEnums>
        : T extends string
          ? T & TEnums
          : T;

/** A stored object of a built-in kind. */
export type BuiltIn<TApiVersion extends string, TKind extends string, TModel> = Stored<TApiVersion, TKind> & {
  [Key in keyof TModel as Exclude<Key, keyof KubeObject>]: Wire<
    TModel[Key],
    Below<Below<ByKind, `${TApiVersion}/${TKind}`>, Key>
  >;
};

// The server returns a quantity as a string, but also takes a number: `limits: { cpu: 1 }`.
type QuantityMap = "limits" | "requests" | "hard" | "overhead" | "podFixed" | "capacity" | "allocatable";
type LimitMap = "max" | "min" | "default" | "defaultRequest" | "maxLimitRequestRatio";
type Quantity = "sizeLimit" | "divisor" | "averageValue";

type BodyField<Key, T> = Key extends QuantityMap | LimitMap
  ? T extends Record<string, string>
    ? Record<string, string | number>
    : Body<T>
  : Key extends Quantity
    ? T | number
    : Body<T>;

// Every field is optional, because an apply holds only its writer's fields.
type Body<T> = T extends (infer Item)[]
  ? readonly Body<Item>[]
  : T extends object
    ? { [Key in keyof T]?: BodyField<Key, T[Key]> }
    : T;

/** The descriptor of a built-in kind. */
export type BuiltInKind<TObject extends KubeObject> = Kind<
  TObject,
  Sent<TObject["apiVersion"], TObject["kind"]> & {
    [Key in keyof TObject as Exclude<Key, keyof KubeObject>]?: BodyField<Key, TObject[Key]>;
  }
>;

/** Describes the built-in kinds of one API version. The compiler holds the names to each object's type. */
export function kindsIn<TApiVersion extends string>(apiVersion: TApiVersion) {
  const [group, version] = [groupOf(apiVersion), apiVersion.slice(apiVersion.indexOf("/") + 1)];
  return <TObject extends KubeObject & { apiVersion: TApiVersion }>(
    kind: TObject["kind"],
    scope: Scope,
    plural?: string,
  ): BuiltInKind<TObject> =>
    Object.freeze(describeKind({ group, version, kind, plural, scope })) as BuiltInKind<TObject>;
}
