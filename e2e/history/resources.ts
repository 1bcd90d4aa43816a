import { defineResource, k8s, z } from "@trimtab/core";

const group = "history.example.com";

/** The owner. Its spec holds its children's bodies, so that a history can declare anything. */
export const Site = defineResource({
  group,
  version: "v1",
  kind: "Site",
  spec: z.object({
    children: z.record(z.string(), z.object({ body: z.json(), adopt: z.boolean() })),
    /** What the run says in a condition of its own. */
    message: z.string(),
    /** What the run throws. */
    failure: z.string().optional(),
  }),
});

/** A child of a custom kind, for which the server fills in and tidies up nothing. */
export const Gadget = defineResource({
  group,
  version: "v1",
  kind: "Gadget",
  spec: z.object({
    size: z.int(),
    note: z.string().optional(),
    tags: z.array(z.string()).optional(),
    params: z.record(z.string(), z.string()).optional(),
    limits: z.object({ low: z.int().optional(), high: z.int().optional() }).optional(),
    rules: z
      .array(z.object({ name: z.string(), text: z.string() }))
      .check(k8s.keyedBy("name"))
      .optional(),
  }),
});
