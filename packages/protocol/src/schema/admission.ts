import * as z from "zod/mini";
import type { AdmissionRecord } from "../record/index.ts";
import { errorSchema, objectRefSchema, sourceSchema, word } from "./run.ts";

/** Checks an `AdmissionRecord`. */
export const admissionSchema: z.ZodMiniType<AdmissionRecord> = z.looseObject({
  id: z.string(),
  webhook: z.string(),
  handler: word,
  operation: word,
  object: objectRefSchema,
  user: z.string(),
  dryRun: z.boolean(),
  verdict: word,
  allowed: z.boolean(),
  problems: z.array(z.looseObject({ path: z.string(), message: z.string() })),
  warnings: z.array(z.string()),
  patch: z.array(z.looseObject({ op: word, path: z.string(), value: z.optional(z.unknown()) })),
  omittedSteps: z.optional(z.number()),
  error: z.optional(errorSchema),
  source: z.optional(sourceSchema),
  duration: z.number(),
});
