import * as z from "zod/mini";
import type { RunRecord } from "../record/index.ts";
import {
  causeSchema,
  errorSchema,
  mapSchema,
  nextRunSchema,
  objectRefShape,
  relatedSchema,
  runRefSchema,
  sourceSchema,
  word,
} from "./run.ts";

const call = {
  at: z.number(),
  duration: z.number(),
  source: z.optional(sourceSchema),
  error: z.optional(errorSchema),
};

const target = { ...objectRefShape, subresource: z.optional(z.string()) };

/** The fields that a write has both in a record and in a summary. */
export const writeShape = {
  call: word,
  verb: word,
  target: z.looseObject(target),
  outcome: word,
  effect: z.optional(word),
  source: call.source,
};

const read = z.looseObject({
  ...call,
  call: word,
  target: z.looseObject({ ...target, name: z.optional(z.string()) }),
  labels: z.optional(z.string()),
  fields: z.optional(z.string()),
  objects: z.array(mapSchema),
  omitted: z.optional(z.number()),
  served: z.optional(z.boolean()),
});

const change = z.looseObject({
  path: z.array(z.union([z.string(), z.number()])),
  before: z.optional(z.unknown()),
  after: z.optional(z.unknown()),
});

const write = z.looseObject({
  ...call,
  ...writeShape,
  adopts: z.optional(z.boolean()),
  changes: z.optional(z.array(change)),
  omitted: z.optional(z.number()),
  body: z.optional(z.unknown()),
  result: z.optional(mapSchema),
});

const log = z.looseObject({
  at: z.number(),
  level: word,
  message: z.string(),
  fields: z.optional(mapSchema),
  source: z.optional(sourceSchema),
});

const kind = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  cluster: z.optional(z.string()),
  plural: z.optional(z.string()),
  scope: z.optional(word),
  error: call.error,
});

const event = z.looseObject({ type: word, reason: z.string(), message: z.string() });

/** Checks a `RunRecord`. It keeps the fields, and accepts the words, that a later release adds. */
export const runRecordSchema: z.ZodMiniType<RunRecord> = z.looseObject({
  run: runRefSchema,
  operator: z.string(),
  handler: word,
  causes: z.array(causeSchema),
  attempt: z.number(),
  queuedFor: z.number(),
  started: z.number(),
  duration: z.number(),
  object: mapSchema,
  clock: z.array(z.number()),
  reads: z.array(read),
  writes: z.array(write),
  logs: z.array(log),
  events: z.array(event),
  related: z.array(relatedSchema),
  kinds: z.optional(z.array(kind)),
  status: z.optional(mapSchema),
  omitted: z.optional(z.record(z.string(), z.optional(z.number()))),
  outcome: word,
  reason: z.string(),
  message: z.string(),
  error: z.optional(errorSchema),
  source: z.optional(sourceSchema),
  next: z.optional(nextRunSchema),
});
