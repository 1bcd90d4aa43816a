import { defineResource, z } from "trimtab";

const API = { group: "bench.example.com", version: "v1" } as const;

/** What is reconciled. Its status sums up whatever the workload has it read. */
export const Cluster = defineResource({
  ...API,
  kind: "Cluster",
  spec: z.object({ settings: z.string() }),
  status: z.object({ summary: z.string() }),
});

/** One of the many objects that refer to a Cluster. */
export const Member = defineResource({
  ...API,
  kind: "Member",
  spec: z.object({ clusterRef: z.string(), weight: z.int() }),
});
