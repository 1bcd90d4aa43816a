// The kind that the soak works on, and the places and marks that its parts agree about.
import { defineResource, z } from "@trimtab/core";

export const Item = defineResource({
  group: "soak.example.com",
  version: "v1",
  kind: "Item",
  spec: z.object({
    value: z.string(),
    /** How many children it has beside it: NAME-0, NAME-1 and so on. */
    children: z.int().min(1),
    /** Whether it also has one in another namespace, which the garbage collector cannot reach. */
    far: z.boolean(),
    /** Whether it asks to be run again every few seconds. */
    polls: z.boolean(),
  }),
  status: z.object({ value: z.string() }),
});

export const NEAR = "items";
export const FAR = "elsewhere";
/** The object that is always on a timer. Nobody edits it. */
export const POLLER = "item-polling";

/** The name of someone else's finalizer, label and annotation. */
export const FOREIGN = "example.com/foreign";
/** The type of someone else's condition. */
export const FOREIGN_CONDITION = "Foreign";
