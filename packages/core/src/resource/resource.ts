import { formatPath } from "@trimtab/protocol/record";
import { z } from "zod";
import { clone } from "../json/value.ts";
import { buildCrd, type Crd, type CrdOptions } from "./crd.ts";
import type { Sent, Stored } from "./define-kind.ts";
import type { Kind } from "./kind.ts";
import { describeKind, type ApiVersion, type KindNames, type Problem } from "./names.ts";
import type { Condition, KubeBody, KubeObject } from "./object.ts";
import { toOpenApi } from "./schema/convert.ts";

/** An object whose spec fits its schema, or what is wrong with it. */
export type ParseResult<TObject> = { valid: true; object: TObject } | { valid: false; problems: Problem[] };

/** A custom kind with its schema. */
export interface Resource<
  TObject extends KubeObject = KubeObject,
  TBody extends KubeBody = KubeBody,
  TManagesStatus extends boolean = boolean,
> extends Kind<TObject, TBody> {
  /** Whether Trimtab writes `status.conditions` and `status.observedGeneration`. */
  readonly managesStatus: TManagesStatus;
  /** The CustomResourceDefinition, as a fresh copy. */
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

/** What `defineResource` takes. */
export interface ResourceDefinition<
  TGroup extends string,
  TVersion extends string,
  TKind extends string,
  TSpec extends ObjectSchema,
  TStatus extends ObjectSchema,
  TManagesStatus extends boolean,
>
  extends KindNames<TGroup, TVersion, TKind>, CrdOptions {
  /** What the user asks for. */
  spec: TSpec;
  /** What the controller reports. Its top-level fields become optional. */
  status?: TStatus;
  /** Set it to `false` if someone else writes this kind's conditions. Status is then only what you declare. */
  managesStatus?: TManagesStatus;
}

type Status<TFields, TManagesStatus extends boolean> = [TFields] extends [never]
  ? TManagesStatus extends true
    ? ManagedStatus
    : Record<string, unknown>
  : Partial<NonNullable<TFields>> & (TManagesStatus extends true ? ManagedStatus : unknown);

/** A custom kind, as `defineResource` returns it. */
export type DefinedResource<
  TApiVersion extends string,
  TKind extends string,
  TSpec extends ObjectSchema,
  TStatus extends ObjectSchema,
  TManagesStatus extends boolean,
> = Resource<
  Stored<TApiVersion, TKind> & {
    spec: NonNullable<z.output<TSpec>>;
    status?: Status<z.output<TStatus>, TManagesStatus>;
  },
  Sent<TApiVersion, TKind> & { spec?: z.input<TSpec>; status?: Status<z.input<TStatus>, TManagesStatus> },
  TManagesStatus
>;

const MAX_PROBLEMS = 20;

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
  TSpec extends ObjectSchema,
  TStatus extends ObjectSchema = never,
  TManagesStatus extends boolean = true,
>(
  definition: ResourceDefinition<TGroup, TVersion, TKind, TSpec, TStatus, TManagesStatus>,
): NoInfer<DefinedResource<ApiVersion<TGroup, TVersion>, TKind, TSpec, TStatus, TManagesStatus>> {
  const crd = buildCrd(definition);
  const { spec } = definition;
  const resource: Resource = Object.freeze({
    ...describeKind(definition),
    managesStatus: definition.managesStatus ?? true,
    "~sensitive": [
      ...toOpenApi(spec, "spec").sensitive,
      ...(definition.status ? toOpenApi(definition.status, "status").sensitive : []),
    ],
    crd: () => clone(crd),
    parse: (object: KubeObject) => parseSpec(spec, object),
  });
  return resource as DefinedResource<ApiVersion<TGroup, TVersion>, TKind, TSpec, TStatus, TManagesStatus>;
}

/** Whether a kind came from `defineResource`, and so has a schema. */
export function isResource(kind: Kind): kind is Resource {
  return "crd" in kind && "parse" in kind;
}

function parseSpec(schema: ObjectSchema, object: KubeObject & { spec?: unknown }): ParseResult<KubeObject> {
  try {
    // Copied on the way in because `.readonly()` freezes, and on the way out because defaults are shared.
    const absent = schema._zod.optin === "defaulted" ? undefined : {};
    const result = z.safeParse(schema, clone(object.spec) ?? absent);
    if (result.success) return { valid: true, object: { ...object, spec: clone(result.data) } as KubeObject };

    const { issues } = result.error;
    const problems = issues.slice(0, MAX_PROBLEMS).map(({ path, message }) => ({
      path: formatPath(["spec", ...path.map((step) => (typeof step === "number" ? step : String(step)))]),
      message,
    }));
    const more = issues.length - problems.length;
    if (more > 0) problems.push({ path: "spec", message: `And ${more} more` });
    return { valid: false, problems };
  } catch (error) {
    // Free-form JSON can be nested deeper than the stack, and a custom error message is the user's code.
    const cause = error instanceof Error ? error.message : "an error was thrown";
    return { valid: false, problems: [{ path: "spec", message: `It could not be checked: ${cause}` }] };
  }
}
