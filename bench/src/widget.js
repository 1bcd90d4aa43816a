import { defineResource, z } from "trimtab";

/** The benchmark's kind. Each Widget asks for one ConfigMap that holds its payload, and the size of its Secret. */
export const Widget = defineResource({
  group: "bench.example.com",
  version: "v1",
  kind: "Widget",
  spec: z.object({ payload: z.string(), secret: z.string().optional() }),
  status: z.object({ configMap: z.string() }),
});
