import type { z } from "zod";
import { clone, equal } from "../json/value.ts";
import { buildCrd, type Crd, type CrdOptions } from "./crd.ts";
import type { LooseFields, Sent, Stored } from "./define-kind.ts";
import { type Condition, type Kind, type KubeBody, type KubeObject, qualifiedPlural } from "./kind.ts";
import { DefinitionError, describeKind, type ApiVersion, type KindNames } from "./names.ts";
import { parserOf, type ParseResult } from "./parse.ts";
import { type ReadyWhen, setReadyWhen, setStatusless } from "./ready-when.ts";
import type { VersionDefinition, VersionOptions } from "./version.ts";

/** A custom kind with its schema. */
export interface Resource<
  TObject extends KubeObject = KubeObject,
  TBody extends KubeBody = KubeBody,
  TManagesStatus extends boolean = boolean,
> extends Kind<TObject, TBody> {
  /** Whether Trimtab writes `status.conditions` and `status.observedGeneration`. */
  readonly managesStatus: TManagesStatus;
  /** The CustomResourceDefinition with all of its versions, as a fresh copy. */
  crd(): Crd;
  /**
   * Checks an object's spec and fills in its defaults. It never throws, and leaves its argument as it is.
   * CEL rules are left to the server.
   */
  parse(object: KubeObject): ParseResult<TObject>;
}

/** The fields that Trimtab adds to a status that it manages. */
export type ManagedStatus = {
  /** The `metadata.generation` that this status speaks of, or -1 before the first reconcile. */
  observedGeneration?: number;
  conditions?: Condition[];
};

type ObjectSchema = z.core.$ZodType<object | undefined>;

type RootSchema = z.core.$ZodObject;

/** The schemas and options of one version. */
export interface Version<
  TSpec extends ObjectSchema = ObjectSchema,
  TStatus extends ObjectSchema = ObjectSchema,
  TRoot extends RootSchema = RootSchema,
> extends VersionOptions {
  /** What the user asks for. Only a kind with a `root` can do without. */
  spec?: TSpec;
  /** What the controller reports. Its top-level fields become optional. */
  status?: TStatus;
  /** A `z.object()` of the fields beside spec and status. Its rules see the whole object. */
  root?: TRoot;
}

type OtherVersions = Record<
  string,
  Version & {
    /** Objects are stored in this version. */
    storage?: boolean;
    /** With `managesStatus: false`: when `isReady` holds for objects in this version. */
    readyWhen?: ReadyWhen<KubeObject & LooseFields>;
  }
>;

/** What `defineResource` takes. */
export interface ResourceDefinition<
  TGroup extends string,
  TVersion extends string,
  TKind extends string,
  TSpec extends ObjectSchema,
  TStatus extends ObjectSchema,
  TManagesStatus extends boolean,
  TRoot extends RootSchema,
  TOthers extends OtherVersions,
>
  extends KindNames<TGroup, TVersion, TKind>, CrdOptions, Version<TSpec, TStatus, TRoot> {
  /** Set it to `false` if someone else writes this kind's conditions. Status is then only what you declare. */
  managesStatus?: TManagesStatus;
  /**
   * With `managesStatus: false`, when `isReady` holds for its objects: a condition's type, a function, or `"exists"`
   * for a kind that never has a status. Without it, an object is not ready until it has a status.
   */
  readyWhen?: ReadyWhen<
    NoInfer<
      Stored<ApiVersion<TGroup, TVersion>, TKind> &
        Fields<z.output<TSpec>, Status<z.output<TStatus>, false>, z.output<TRoot>>
    >
  >;
  /** Allows `.refine()` in spec, which a CRD cannot express. The operator then serves a webhook that enforces it. */
  refinements?: "webhook";
  /** The CRD's other versions, by name. */
  otherVersions?: TOthers;
}

type Status<TFields, TManagesStatus extends boolean> = [TFields] extends [never]
  ? TManagesStatus extends true
    ? ManagedStatus
    : Record<string, unknown>
  : Partial<NonNullable<TFields>> & (TManagesStatus extends true ? ManagedStatus : unknown);

type Beside<TFields> = [TFields] extends [never]
  ? unknown
  : string extends keyof TFields
    ? // An empty z.object() is a record of nothing, which no object with metadata could be.
      [TFields[keyof TFields]] extends [never]
      ? unknown
      : OwnFields<TFields>
    : OwnFields<TFields>;

type OwnFields<TFields> = { [Name in keyof TFields as Exclude<Name, keyof KubeObject>]: TFields[Name] };

type Fields<TSpec, TStatus, TRoot> = ([TSpec] extends [never]
  ? { status?: TStatus }
  : { spec: NonNullable<TSpec>; status?: TStatus }) &
  Beside<TRoot>;

type BodyFields<TSpec, TStatus, TRoot> = ([TSpec] extends [never]
  ? { status?: TStatus }
  : { spec?: TSpec; status?: TStatus }) &
  Beside<TRoot>;

/** A custom kind, as `defineResource` returns it. */
export type DefinedResource<
  TApiVersion extends string,
  TKind extends string,
  TSpec extends ObjectSchema,
  TStatus extends ObjectSchema,
  TManagesStatus extends boolean,
  TRoot extends RootSchema = never,
> = Resource<
  Stored<TApiVersion, TKind> &
    Fields<z.output<TSpec>, Status<z.output<TStatus>, TManagesStatus>, z.output<TRoot>>,
  Sent<TApiVersion, TKind> &
    BodyFields<z.input<TSpec>, Status<z.input<TStatus>, TManagesStatus>, z.input<TRoot>>,
  TManagesStatus
>;

type Given<TVersion, TOption extends string, TSchema> =
  TVersion extends Record<TOption, infer Schema extends TSchema> ? Schema : never;

type WithVersions<TGroup extends string, TKind extends string, TManagesStatus extends boolean, TOthers> = [
  TOthers,
] extends [never]
  ? unknown
  : {
      /** The kind in each of its other versions. All have the same CRD. */
      readonly otherVersions: {
        readonly [Name in keyof TOthers & string]: DefinedResource<
          ApiVersion<TGroup, Name>,
          TKind,
          Given<TOthers[Name], "spec", ObjectSchema>,
          Given<TOthers[Name], "status", ObjectSchema>,
          TManagesStatus,
          Given<TOthers[Name], "root", RootSchema>
        >;
      };
    };

/**
 * Declares a custom kind. Its schemas give the types, the CRD and validation.
 *
 * ```ts
 * const Website = defineResource({
 *   group: "example.com", version: "v1", kind: "Website",
 *   spec: z.object({ html: z.string(), replicas: z.int().min(0).default(1) }),
 *   status: z.object({ url: z.string() }),
 * });
 * ```
 *
 * @throws DefinitionError if a CRD cannot express it, with each field's path and the alternative.
 */
export function defineResource<
  TGroup extends string,
  TVersion extends string,
  TKind extends string,
  TSpec extends ObjectSchema = never,
  TStatus extends ObjectSchema = never,
  TManagesStatus extends boolean = true,
  TRoot extends RootSchema = never,
  TOthers extends OtherVersions = never,
>(
  definition: ResourceDefinition<TGroup, TVersion, TKind, TSpec, TStatus, TManagesStatus, TRoot, TOthers>,
): NoInfer<DefinedResource<ApiVersion<TGroup, TVersion>, TKind, TSpec, TStatus, TManagesStatus, TRoot>> &
  WithVersions<TGroup, TKind, NoInfer<TManagesStatus>, TOthers> {
  const { crd, sensitive } = buildCrd(definition);
  for (const { name: version, schema } of crd.spec.versions) {
    const { properties, "x-kubernetes-preserve-unknown-fields": isFreeForm } = schema.openAPIV3Schema;
    if (!properties?.status && !isFreeForm) setStatusless(describeKind({ ...definition, version }));
  }
  const inVersion = (version: string, schemas: VersionDefinition) => {
    const kind = describeKind({ ...definition, version });
    setReadyWhen(kind, schemas.readyWhen);
    return {
      ...kind,
      managesStatus: definition.managesStatus ?? true,
      "~sensitive": sensitive.get(version),
      ...(schemas.refinements && { "~refined": true }),
      crd: () => clone(crd),
      parse: parserOf(schemas),
    };
  };
  const others = Object.entries<VersionDefinition>(definition.otherVersions ?? {}).map(
    ([version, schemas]) => [version, Object.freeze(inVersion(version, schemas))] as const,
  );
  const resource: Resource = Object.freeze({
    ...inVersion(definition.version, definition),
    ...(definition.otherVersions && { otherVersions: Object.freeze(Object.fromEntries(others)) }),
  });
  // The types are those of the schemas, which the compiler cannot follow through here.
  return resource as never;
}

/** Whether a kind came from `defineResource`, and so has a schema. */
export function isResource(kind: Kind): kind is Resource {
  return "crd" in kind && "parse" in kind;
}

/**
 * The first resource of each CRD.
 *
 * @throws DefinitionError if two define one CRD differently, since either would replace the other.
 */
export function onePerCrd(resources: Iterable<Resource>): Resource[] {
  const first = new Map<string, Resource>();
  for (const resource of resources) {
    const name = qualifiedPlural(resource);
    const earlier = first.get(name);
    if (!earlier) first.set(name, resource);
    else if (earlier !== resource && !equal(earlier.crd(), resource.crd())) {
      const message =
        `It is defined twice, as ${earlier.version} and as ${resource.version}, and either CRD would replace ` +
        "the other. Define it once, with otherVersions for the rest.";
      throw new DefinitionError(resource.kind, [{ path: name, message }]);
    }
  }
  return [...first.values()];
}
