// What the generated schemas are made with.
import { z } from "zod";
import { nullAsAbsent } from "../resource/k8s.ts";
import { asAtomic } from "../resource/schema/objects.ts";

// The type of a nested object is given as it is, so the compiler infers nothing below the first level.
type Field<T> = [T] extends [(infer Item)[]]
  ? z.ZodArray<z.ZodType<Item, Item>>
  : [T, string] extends [string, T]
    ? z.ZodString
    : [T] extends [number]
      ? z.ZodNumber
      : z.ZodType<T, T>;

// With ZodOptional, a parsed value would fit no body under `exactOptionalPropertyTypes`.
/** The `z.object()` of a built-in type. The fields that `TDefaulted` names have a default. */
export type ObjectSchema<T, TDefaulted extends keyof T = never> = z.ZodObject<{
  [Key in keyof T]-?: Key extends TDefaulted
    ? z.ZodDefault<Field<NonNullable<T[Key]>>>
    : undefined extends T[Key]
      ? z.ZodExactOptional<Field<NonNullable<T[Key]>>>
      : Field<T[Key]>;
}>;

type Shape<T> = Record<keyof T, z.ZodType>;

/** An object of the type `T`. The generator writes both the type and the shape from one definition. */
export function object<T, TDefaulted extends keyof T = never>(shape: Shape<T>): ObjectSchema<T, TDefaulted> {
  return z.object(shape) as never;
}

/** An object that an apply replaces whole. */
export function atomicObject<T>(shape: Shape<T>): ObjectSchema<T> {
  return asAtomic(z.object(shape)) as never;
}

/** A field that the server writes as null in a built-in object. An apply of such a part would otherwise be refused. */
export function optionalOrNull(schema: z.ZodType): z.ZodType {
  return schema.nullish().check(nullAsAbsent());
}
