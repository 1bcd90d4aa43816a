import * as z from "zod/mini";
import type { Plan } from "../plan/plan.ts";
import { writeShape } from "../schema/record.ts";
import { errorSchema, mapSchema, objectRefSchema, sourceSchema, word } from "../schema/run.ts";

const text = z.string();
const count = z.number();

const write = z.looseObject({
  ...writeShape,
  error: z.optional(errorSchema),
  changes: z.optional(z.array(z.looseObject({ path: z.array(z.union([text, z.number()])) }))),
  omitted: z.optional(count),
  result: z.optional(mapSchema),
  unjudged: z.optional(text),
});

const end = z.looseObject({
  type: word,
  reason: text,
  message: text,
  error: z.optional(errorSchema),
  source: z.optional(sourceSchema),
});

const object = z.looseObject({
  controller: text,
  object: objectRefSchema,
  handler: word,
  verdicts: z.array(word),
  writes: z.array(write),
  status: z.array(write),
  end: z.optional(end),
  after: z.optional(objectRefSchema),
  group: count,
});

const crd = z.looseObject({
  name: text,
  effect: word,
  changes: z.array(z.looseObject({ severity: word, message: text })),
  invalid: z.array(z.looseObject({ object: objectRefSchema, problems: z.array(text) })),
});

const pacing = z.looseObject({
  controller: text,
  atOnce: z.optional(count),
  shards: z.optional(count),
  paced: count,
  immediate: count,
});

/** Checks a `Plan`. It accepts the fields and the words that a later release adds. */
export const planSchema: z.ZodMiniType<Plan> = z.looseObject({
  format: word,
  version: count,
  operator: text,
  server: text,
  context: z.optional(text),
  time: z.number(),
  folder: z.optional(text),
  scope: z.looseObject({ namespace: z.optional(text), selector: z.optional(text), object: z.optional(text) }),
  edits: z.array(write),
  summary: z.looseObject({
    restart: count,
    delete: count,
    refused: count,
    failing: count,
    unplanned: count,
    change: count,
    status: count,
    nothing: count,
    total: count,
  }),
  groups: z.array(
    z.looseObject({ controller: text, kind: text, kinds: text, count, title: text, example: object }),
  ),
  objects: z.array(object),
  crds: z.array(crd),
  pacing: z.array(pacing),
  unknowns: z.array(text),
});
