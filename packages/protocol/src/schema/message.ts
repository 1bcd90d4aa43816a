// What a client checks. Messages, entries and tables that a later release adds are left out, and are no error.
import * as z from "zod/mini";
import type { Entry, Questions, RowChange, RunEntry, ServerMessage } from "../messages/index.ts";
import { admissionSchema } from "./admission.ts";
import { runRecordSchema, writeShape } from "./record.ts";
import {
  causeSchema,
  diagnosisSchema,
  errorSchema,
  mapSchema,
  nextRunSchema,
  objectRefSchema,
  relatedSchema,
  runRefSchema,
  sourceSchema,
  subjectShape,
  word,
} from "./run.ts";

const text = z.string();
const number = z.number();

const tagged = <Type extends string, Shape extends z.core.$ZodShape>(type: Type, shape: Shape) =>
  z.looseObject({ type: z.literal(type), ...shape });

/** Whether a value is of a variant that this release has never heard of. */
function isForeign(value: unknown, tag: string, variants: readonly z.ZodMiniObject[]): boolean {
  const name = (value as Record<string, unknown> | null | undefined)?.[tag];
  if (typeof name !== "string") return false;
  return !variants.some(({ shape }) => (shape[tag] as z.ZodMiniLiteral).def.values.includes(name));
}

function listOfKnown<Item>(
  tag: string,
  union: z.ZodMiniType<Item> & { def: { options: readonly z.ZodMiniObject[] } },
) {
  const known = z.transform((items: unknown[]) =>
    items.filter((item) => !isForeign(item, tag, union.def.options)),
  );
  return z.pipe(z.pipe(z.array(z.unknown()), known), z.array(union as z.ZodMiniType<Item>));
}

const watch = z.looseObject({
  id: text,
  apiVersion: text,
  kind: text,
  namespace: z.optional(text),
  state: word,
  message: z.optional(text),
});

const replica = z.looseObject({
  identity: text,
  shard: z.optional(text),
  role: word,
  lease: z.optional(text),
  leader: z.optional(text),
});

const pause = z.optional(z.looseObject({ reason: z.optional(text), holdsDeletion: z.optional(z.boolean()) }));

const deleting = z.optional(z.looseObject({ since: number, finalizers: z.array(text) }));

const crash = { error: errorSchema, run: z.optional(runRefSchema), source: z.optional(sourceSchema) };

const stamp = { seq: number, time: number, level: word };
const operator = { name: text, instance: text, state: word };
const start = {
  run: runRefSchema,
  handler: word,
  causes: z.array(causeSchema),
  attempt: number,
  queuedFor: number,
};
const end = {
  duration: number,
  outcome: word,
  reason: text,
  message: text,
  source: z.optional(sourceSchema),
};

const runEnded = tagged("run-ended", {
  ...stamp,
  ...start,
  ...end,
  started: number,
  next: z.optional(nextRunSchema),
  writes: z.array(
    z.looseObject({ ...writeShape, paths: z.optional(z.array(text)), omittedPaths: z.optional(number) }),
  ),
  omittedWrites: z.optional(number),
  skipped: number,
}) satisfies z.ZodMiniType<RunEntry>;

const entries = listOfKnown<Entry>(
  "type",
  z.discriminatedUnion("type", [
    tagged("run-started", { ...stamp, ...start }),
    runEnded,
    tagged("log", {
      ...stamp,
      run: z.optional(runRefSchema),
      message: text,
      fields: z.optional(mapSchema),
      omitted: z.optional(number),
    }),
    tagged("operator", { ...stamp, ...operator, crash: z.optional(z.looseObject(crash)) }),
    tagged("replica", { ...stamp, replica }),
    tagged("object", { ...stamp, ...subjectShape, state: word, pause, deleting }),
    tagged("admission", { ...stamp, admission: admissionSchema }),
    tagged("conversion-failed", { ...stamp, webhook: text, error: errorSchema }),
    tagged("watch", { ...stamp, watch }),
    tagged("diagnosis-began", { ...stamp, diagnosis: diagnosisSchema }),
    tagged("diagnosis-ended", { ...stamp, diagnosis: diagnosisSchema }),
    tagged("fault-began", { ...stamp, fault: text, error: errorSchema, source: z.optional(sourceSchema) }),
    tagged("fault-ended", { ...stamp, fault: text, duration: number }),
  ]),
);

const objectState = {
  ...subjectShape,
  running: z.optional(z.looseObject({ id: text, started: number })),
  last: z.optional(
    z.looseObject({
      ...end,
      id: text,
      ended: number,
      attempt: number,
      handler: z.optional(word),
      first: z.optional(z.looseObject({ id: text, ended: number })),
    }),
  ),
  next: z.optional(z.looseObject({ cause: word, at: number })),
  paused: z.boolean(),
  pause,
  deleting,
  runs: number,
  children: number,
  readyChildren: number,
};

const kind = z.looseObject({
  apiVersion: text,
  kind: text,
  plural: text,
  singular: text,
  shortNames: z.array(text),
  scope: word,
});

const row = <Table extends string, Value extends z.ZodMiniType>(table: Table, value: Value) =>
  z.object({ table: z.literal(table), key: text, value: z.optional(value) });

const rows = listOfKnown<RowChange>(
  "table",
  z.discriminatedUnion("table", [
    row("objects", z.looseObject(objectState)),
    row(
      "operator",
      z.looseObject({
        ...operator,
        server: text,
        started: number,
        controllers: z.array(z.looseObject({ name: text, kind, concurrency: number })),
        replica: z.optional(replica),
        crash: z.optional(z.looseObject({ ...crash, time: number })),
      }),
    ),
    row("watches", watch),
    row("diagnoses", z.intersection(diagnosisSchema, z.object({ since: number }))),
    row(
      "faults",
      z.looseObject({ level: word, error: errorSchema, source: z.optional(sourceSchema), since: number }),
    ),
    row("queues", z.looseObject({ waiting: number, running: number })),
    row(
      "rollouts",
      z.looseObject({
        controller: text,
        atOnce: number,
        restarting: z.array(z.looseObject({ object: objectRefSchema, since: number })),
        waiting: number,
        done: number,
      }),
    ),
    row(
      "roster",
      z.looseObject({
        operator: text,
        context: text,
        namespace: text,
        shards: z.array(text),
        pods: z.array(
          z.looseObject({ name: text, uid: text, shard: z.optional(text), problem: z.optional(text) }),
        ),
        problem: z.optional(text),
      }),
    ),
  ]),
);

const message = z.discriminatedUnion("type", [
  tagged("entries", {
    id: number,
    entries,
    seq: number,
    missed: number,
    current: z.boolean(),
    earlier: z.optional(z.array(z.looseObject({ gateway: text, seq: number }))),
  }),
  tagged("rows", { id: number, rows, reset: z.boolean(), current: z.boolean() }),
  tagged("result", { id: number, result: z.unknown() }),
  tagged("error", { id: number, code: word, message: text }),
  tagged("proof", { uptime: number, proof: text }),
  tagged("welcome", {
    protocol: number,
    gateway: text,
    actions: z.boolean(),
    time: number,
    port: z.optional(number),
    heartbeat: z.optional(number),
    relay: z.optional(z.boolean()),
  }),
  tagged("refused", { code: word, message: text }),
  tagged("heartbeat", {}),
]);

/** Checks a gateway's message. Gives `undefined` for a type that a later release added. */
export function parseMessage(value: unknown): z.util.SafeParseResult<ServerMessage> | undefined {
  return isForeign(value, "type", message.def.options) ? undefined : message.safeParse(value);
}

const detail = z.looseObject({
  ...objectState,
  gone: z.boolean(),
  snapshot: z.optional(mapSchema),
  status: z.optional(mapSchema),
  related: z.array(relatedSchema),
  ignored: z.array(
    z.looseObject({
      reason: word,
      count: number,
      time: number,
      changed: z.optional(objectRefSchema),
      paths: z.optional(z.array(text)),
    }),
  ),
});

const sample = z.looseObject({
  time: number,
  runs: number,
  errors: number,
  totalDuration: number,
  maxDuration: number,
  waiting: number,
});

/** Checks the answer to each question. */
export const resultSchemas: {
  readonly [Type in keyof Questions]: z.ZodMiniType<Questions[Type]["result"]>;
} = {
  history: z.looseObject({ entries, before: z.optional(number) }),
  run: z.looseObject({
    summary: z.optional(runEnded),
    record: z.optional(runRecordSchema),
    causedBy: z.array(runEnded),
    caused: z.array(runEnded),
  }),
  object: z.looseObject({ objects: z.array(detail) }),
  relatives: z.looseObject({ relatives: z.array(z.looseObject({ ...subjectShape, via: relatedSchema })) }),
  stats: z.looseObject({ controllers: z.array(z.looseObject({ name: text, samples: z.array(sample) })) }),
  explain: z.looseObject({
    presence: word,
    otherShard: z.optional(text),
    causes: z.array(z.looseObject({ chain: z.array(objectRefSchema), message: text, fix: z.optional(text) })),
    status: z.optional(mapSchema),
    time: number,
  }),
  act: z.looseObject({}),
};
