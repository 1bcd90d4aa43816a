// What a gateway checks. Unknown fields are dropped, and all text is bounded.
import * as z from "zod/mini";
import type { Challenge, Entry, Hello, Request } from "../messages/index.ts";
import type { AdmissionRecord, RunOutcome } from "../record/index.ts";

const name = z.string().check(z.maxLength(512, "expected at most 512 characters"));
const count = z.int().check(z.gte(0, "expected 0 or more"));
const atMost1000 = z.lte(1000, "expected at most 1000");
const words = <Word extends string>() =>
  z.optional(
    z.array(name as z.ZodMiniType as z.ZodMiniType<Word>).check(z.maxLength(32, "expected at most 32 items")),
  );

const subject = {
  controller: z.optional(name),
  kind: z.optional(name),
  namespace: z.optional(name),
  name: z.optional(name),
  uid: z.optional(name),
};

const filter = z.optional(
  z.object({
    ...subject,
    types: words<Entry["type"]>(),
    outcomes: words<RunOutcome>(),
    verdicts: words<AdmissionRecord["verdict"]>(),
    admission: z.optional(name),
    level: z.optional(z.enum(["debug", "info", "warn", "error"], "expected debug, info, warn or error")),
    run: z.optional(name),
    text: z.optional(name),
  }),
);

const request = <Type extends string, Shape extends z.core.$ZodShape>(type: Type, params: Shape) =>
  z.object({ type: z.literal(type), id: count, params: z.object(params) });

/** Checks what a client may send before its greeting. */
export const challengeSchema: z.ZodMiniType<Challenge> = z.object({
  type: z.literal("challenge"),
  nonce: name,
  proof: name,
});

/** Checks a client's greeting. */
export const helloSchema: z.ZodMiniType<Hello> = z.object({
  type: z.literal("hello"),
  protocol: z.int(),
  token: z.optional(z.string()),
});

/** Checks what every later message has, whatever its type. */
export const envelopeSchema = z.object({ type: name, id: count });

/** Checks each type of request. */
export const requestSchemas: { readonly [Type in Request["type"]]: z.ZodMiniType<Request & { type: Type }> } =
  {
    follow: request("follow", {
      filter,
      after: z.optional(count),
      recent: z.optional(count.check(atMost1000)),
      heard: z.optional(
        z
          .array(z.object({ gateway: name, seq: count }))
          .check(z.maxLength(100, "expected at most 100 items")),
      ),
    }),
    mirror: request("mirror", subject),
    cancel: z.object({ type: z.literal("cancel"), id: count }),
    history: request("history", {
      filter,
      before: z.optional(count),
      limit: z.optional(z.int().check(z.gte(1, "expected 1 or more"), atMost1000)),
    }),
    run: request("run", { id: name }),
    object: request("object", { ...subject, name }),
    relatives: request("relatives", { name, namespace: z.optional(name) }),
    stats: request("stats", { since: z.optional(z.number()) }),
    explain: request("explain", { controller: name, namespace: z.optional(name), name }),
    act: request("act", {
      type: z.enum(["reconcile", "pause", "resume"], "expected reconcile, pause or resume"),
      controller: name,
      namespace: z.optional(name),
      name,
      reason: z.optional(name),
    }),
  };
