import { formatPath } from "@trimtab/protocol/record";
import type { z } from "zod";
import type { FieldPattern } from "../../json/value.ts";
import type { Problem } from "../names.ts";
import type { OpenApiSchema } from "./openapi.ts";

/** Any Zod schema. */
export type Schema = z.core.$ZodType;

/** What one conversion has found so far. */
export interface Findings {
  readonly problems: Problem[];
  /** Each default with its first value, to be read again at the end. */
  readonly defaults: { place: Place; value: unknown; read: () => unknown }[];
  readonly sensitive: FieldPattern[];
  /** Set once the depth limit is hit. A schema that branches without end would otherwise never be left. */
  tooDeep: boolean;
}

/** Where in a schema the conversion stands. */
export interface Place {
  /** Such as `spec.ports[*].name`. */
  readonly path: string;
  readonly steps: FieldPattern;
  readonly ancestors: readonly Schema[];
  /** Inside a list with no keys, the server cannot tell which old value a new one replaces. */
  readonly inUnkeyedList: boolean;
  /** Nothing is added, tightened or translated, so that the CRD can match one that exists. */
  readonly verbatim: boolean;
  /** A webhook runs the refinements, so the CRD may leave them out. */
  readonly refined: boolean;
  readonly findings: Findings;
}

/** Converts a nested schema. It is passed down so that the files do not import each other in a circle. */
export type Convert = (schema: Schema, place: Place) => OpenApiSchema;

/** The place of a field. */
export function fieldOf(place: Place, name: string): Place {
  return { ...place, path: place.path + formatPath(["_", name]).slice(1), steps: [...place.steps, name] };
}

/** The place of a list's items or a map's values. */
export function elementOf(place: Place): Place {
  return { ...place, path: `${place.path}[*]`, steps: [...place.steps, null] };
}

/** Notes what cannot be expressed, and gives a stand-in so that the other fields are still looked at. */
export function refuse(place: Place, message: string): OpenApiSchema {
  const { problems } = place.findings;
  if (!problems.some((known) => known.path === place.path && known.message === message)) {
    problems.push({ path: place.path, message });
  }
  return {};
}

/** A schema's definition, as a union that can be told apart by `type`. */
export function definitionOf(schema: Schema): z.core.$ZodTypes["_zod"]["def"] {
  return (schema as z.core.$ZodTypes)._zod.def;
}

/** A schema's checks. One such as `z.email()` or `z.int()` is its own first check. */
export function checksOf(schema: Schema): z.core.$ZodCheckDef[] {
  const own = schema._zod.traits.has("$ZodCheck") ? [schema as unknown as z.core.$ZodCheck] : [];
  return [...own, ...(schema._zod.def.checks ?? [])].map((check) => check._zod.def);
}
