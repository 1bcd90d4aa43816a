// A resource's versions, converted through the one that it is defined in.
import { clone, isJsonObject, toWire, type JsonObject } from "../json/value.ts";
import { type BodyOf, type Kind, type KubeObject, type ObjectOf, qualifiedPlural } from "../resource/kind.ts";
import { isResource, type Resource } from "../resource/resource.ts";
import type { OpenApiSchema } from "../resource/schema/openapi.ts";
import { sensitiveFieldsOf } from "../resource/sensitive.ts";
import type { Webhook } from "./definition.ts";
import { keepLost, restoreLost } from "./round-trip.ts";
import { storedForm } from "./stored-form.ts";

/** What a conversion returns: spec, and any fields beside it. A status that is left out is carried over. */
export type Converted<K extends Kind> = Omit<BodyOf<K>, "apiVersion" | "kind" | "metadata">;

/** The two directions between one version and the hub. Both must be pure, and cannot be async. */
export interface VersionConversion<TVersion extends Kind = Kind, THub extends Kind = Kind> {
  readonly toHub: (object: ObjectOf<TVersion>) => Converted<THub>;
  readonly fromHub: (object: ObjectOf<THub>) => Converted<TVersion>;
}

/** A conversion as the runtime uses it. */
export interface ConversionDefinition extends Webhook {
  readonly type: "conversion";
  readonly kind: Resource;
  readonly versions: ReadonlyMap<string, VersionConversion>;
  /** Of every version, the hub too. */
  readonly schemas: ReadonlyMap<string, OpenApiSchema>;
  /** Whether any version marks a field with `k8s.sensitive()`. */
  readonly isSensitive: boolean;
}

/**
 * Declares how a resource's `otherVersions` convert to and from its own version, the hub. List it in the
 * operator's `webhooks`. A field that the other version has no place for is kept in an annotation meanwhile.
 *
 * ```ts
 * const versions = defineConversion(Website, {
 *   v1beta1: {
 *     toHub: ({ spec }) => ({ spec: { html: spec.page } }),
 *     fromHub: ({ spec }) => ({ spec: { page: spec.html } }),
 *   },
 * });
 * ```
 */
export function defineConversion<R extends Resource & { otherVersions: Readonly<Record<string, Kind>> }>(
  resource: R,
  versions: { readonly [V in keyof R["otherVersions"]]: VersionConversion<R["otherVersions"][V], R> },
): Webhook {
  const others =
    isJsonObject(resource) && isResource(resource) ? Object.keys(resource.otherVersions ?? {}) : [];
  if (others.length === 0) {
    throw new TypeError("defineConversion takes what defineResource returned for a kind with otherVersions.");
  }
  const { spec } = resource.crd();
  const refuse = (problem: string) => new TypeError(`The conversion of ${resource.kind} ${problem}.`);
  if (spec.conversion) throw refuse("would replace its conversionWebhook. Remove one of the two");
  const given = new Map(Object.entries<VersionConversion>(isJsonObject(versions) ? versions : {}));
  const unknown = [...given.keys()].find((version) => !others.includes(version));
  if (unknown) throw refuse(`names ${unknown}, and its other versions are ${others.join(", ")}`);
  for (const version of others) {
    const { toHub, fromHub } = given.get(version) ?? {};
    if (typeof toHub !== "function" || typeof fromHub !== "function") {
      throw refuse(`needs two functions for ${version}: { ${version}: { toHub, fromHub } }`);
    }
  }
  const definition: ConversionDefinition = {
    type: "conversion",
    name: qualifiedPlural(resource),
    kind: resource,
    versions: given,
    schemas: new Map(spec.versions.map(({ name, schema }) => [name, schema.openAPIV3Schema])),
    isSensitive: [resource, ...Object.values(resource.otherVersions)].some(
      (kind) => sensitiveFieldsOf(kind).length > 0,
    ),
  };
  return Object.freeze(definition);
}

/** An object in another version, with its annotation in clear. The argument is left as it is. */
export function convert(
  definition: ConversionDefinition,
  object: KubeObject,
  apiVersion: string,
): KubeObject {
  const [from, to] = [versionOf(definition, object.apiVersion), versionOf(definition, apiVersion)];
  const hub = definition.kind.version;
  if (from === to) return object;
  const atHub = from === hub ? object : step(definition, object, from, hub);
  return to === hub ? atHub : step(definition, atHub, hub, to);
}

/** One call of the user's function, with nothing kept for the way back. */
export function convertBare(definition: ConversionDefinition, object: KubeObject, to: string): KubeObject {
  const { kind: hub, versions, schemas } = definition;
  const from = versionOf(definition, object.apiVersion);
  const [version, direction] = to === hub.version ? ([from, "toHub"] as const) : ([to, "fromHub"] as const);
  const { apiVersion: _, kind, metadata, status, ...rest } = object as KubeObject & JsonObject;
  // For server-side apply, the API server also converts objects from which it has taken every field. A map
  // that it has emptied becomes null.
  const returned: unknown = Object.values(rest).every((field) => field === null)
    ? {}
    : versions.get(version)?.[direction](clone(object));
  if (!isJsonObject(returned) || returned instanceof Promise) {
    throw new TypeError(
      `${direction} of ${version} must return an object such as { spec }, and cannot be async`,
    );
  }
  const fields = toWire(returned);
  if (status === undefined) delete fields.status;
  else
    fields.status = isJsonObject(fields.status) ? { ...managedPart(hub, status), ...fields.status } : status;
  const identity = { apiVersion: `${hub.group}/${to}`, kind, metadata: clone(metadata) };
  return { ...(storedForm(fields, schemas.get(to)) as JsonObject), ...identity };
}

function step(definition: ConversionDefinition, object: KubeObject, from: string, to: string): KubeObject {
  const converted = convertBare(definition, object, to);
  restoreLost(converted, to, definition.schemas.get(to), (other) =>
    convertBare(definition, convertBare(definition, other, from), to),
  );
  keepLost(converted, from, object, convertBare(definition, converted, from));
  return converted;
}

function managedPart({ managesStatus }: Resource, status: unknown): JsonObject {
  if (!managesStatus || !isJsonObject(status)) return {};
  return toWire({ conditions: status.conditions, observedGeneration: status.observedGeneration });
}

function versionOf({ kind, schemas }: ConversionDefinition, apiVersion: unknown): string {
  const version = [...schemas.keys()].find((name) => apiVersion === `${kind.group}/${name}`);
  if (version) return version;
  throw new Error(
    `This operator knows no ${kind.kind} in ${String(apiVersion)}, only in ${[...schemas.keys()].join(", ")}. ` +
      "Deploy the operator that goes with the installed CRD",
  );
}
