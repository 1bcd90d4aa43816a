// Schemas of the words that records and messages share. They keep fields that they do not know.
import * as z from "zod/mini";
import type {
  Cause,
  Diagnosis,
  ErrorInfo,
  NextRun,
  ObjectRef,
  Related,
  RunRef,
  Snapshot,
  SourceLine,
  SubjectRef,
} from "../record/index.ts";

/**
 * One of a set of words to which a later release may add, so any text passes. A reader needs a default case. Its
 * type fits every set, so the type that a schema is declared with says which one is meant.
 */
export const word = z.string() as z.ZodMiniType as z.ZodMiniType<never>;

/** Any JSON object. It is neither walked nor copied, so its depth costs nothing and `__proto__` stays a key. */
export const mapSchema = z.custom<Snapshot>(
  (value) => typeof value === "object" && value !== null && !Array.isArray(value),
  "expected an object",
);

/** The fields of an `ObjectRef`. */
export const objectRefShape = {
  apiVersion: z.string(),
  kind: z.string(),
  namespace: z.optional(z.string()),
  name: z.string(),
  cluster: z.optional(z.string()),
};

/** Checks an `ObjectRef`. */
export const objectRefSchema: z.ZodMiniType<ObjectRef> = z.looseObject(objectRefShape);

/** The fields of a `SubjectRef`. */
export const subjectShape = {
  controller: z.string(),
  object: z.looseObject({ ...objectRefShape, uid: z.string() }),
};

/** Checks a `SubjectRef`. */
export const subjectSchema: z.ZodMiniType<SubjectRef> = z.looseObject(subjectShape);

/** Checks a `RunRef`. */
export const runRefSchema: z.ZodMiniType<RunRef> = z.looseObject({ ...subjectShape, id: z.string() });

/** Checks a `SourceLine`. */
export const sourceSchema: z.ZodMiniType<SourceLine> = z.looseObject({
  file: z.string(),
  line: z.number(),
  column: z.number(),
});

/** Checks an `ErrorInfo`. */
export const errorSchema: z.ZodMiniType<ErrorInfo> = z.looseObject({
  name: z.string(),
  message: z.string(),
  stack: z.optional(z.string()),
});

/** Checks a `NextRun`. */
export const nextRunSchema: z.ZodMiniType<NextRun> = z.looseObject({
  cause: word,
  delay: z.number(),
});

/** Checks a `Cause`. */
export const causeSchema: z.ZodMiniType<Cause> = z.looseObject({
  type: word,
  reason: z.optional(z.string()),
  object: z.optional(objectRefSchema),
  change: z.optional(word),
  paths: z.optional(z.array(z.string())),
  managers: z.optional(z.array(z.string())),
  runs: z.optional(z.array(z.string())),
  count: z.optional(z.number()),
});

/** Checks a `Related`. */
export const relatedSchema: z.ZodMiniType<Related> = z.looseObject({
  relation: word,
  object: objectRefSchema,
  state: word,
  message: z.optional(z.string()),
  prunable: z.optional(z.boolean()),
  labels: z.optional(mapSchema),
});

/** Checks a `Diagnosis`. */
export const diagnosisSchema: z.ZodMiniType<Diagnosis> = z.looseObject({
  id: z.string(),
  type: word,
  message: z.string(),
  fix: z.string(),
  subject: z.optional(subjectSchema),
  run: z.optional(z.string()),
  target: z.optional(objectRefSchema),
  path: z.optional(z.string()),
  manager: z.optional(z.string()),
  source: z.optional(sourceSchema),
});
