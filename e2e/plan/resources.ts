// These are of the built package, as the examples are.
import { defineResource, z } from "trimtab";

const common = { group: "plan.example.com", version: "v1", status: z.object({ text: z.string() }) } as const;

export const Widget = defineResource({ ...common, kind: "Widget", spec: z.object({}) });
export const Part = defineResource({ ...common, kind: "Part", spec: z.object({ text: z.string() }) });
