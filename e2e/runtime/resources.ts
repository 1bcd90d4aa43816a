import { defineResource, z } from "@trimtab/core";

const group = "runtime.example.com";

export const Widget = defineResource({
  group,
  version: "v1",
  kind: "Widget",
  spec: z.object({
    text: z.string().default("one"),
    size: z.int().default(1),
    names: z.array(z.string()).optional(),
  }),
  status: z.object({
    text: z.string(),
    id: z.string(),
    count: z.int().min(0),
    nested: z.record(z.string(), z.string()),
    foreign: z.json(),
  }),
});

export const Part = defineResource({
  group,
  version: "v1",
  kind: "Part",
  spec: z.object({ text: z.string().default("") }),
  status: z.object({ text: z.string() }),
});

export const Fleet = defineResource({
  group,
  version: "v1",
  kind: "Fleet",
  scope: "Cluster",
  spec: z.object({ namespace: z.string().optional() }),
});

/** A third party's kind: its status is not Trimtab's. */
export const Foreign = defineResource({
  group,
  version: "v1",
  kind: "Foreign",
  managesStatus: false,
  spec: z.object({ mode: z.string().default("") }),
  status: z.object({ phase: z.string(), note: z.string() }),
});

/** Installed before the garbage collector starts, which otherwise finds a CRD only every 30 s. */
export const RESOURCES = [Widget, Part, Fleet, Foreign];
