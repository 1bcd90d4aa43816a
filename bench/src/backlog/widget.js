import { defineResource, z } from "trimtab";

/** The benchmark's kind. Each Widget asks for one ConfigMap that holds its payload. */
export const Widget = defineResource({
  group: "bench.example.com",
  version: "v1",
  kind: "Widget",
  spec: z.object({ payload: z.string() }),
  status: z.object({ configMap: z.string() }),
});
