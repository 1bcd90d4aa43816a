import { defineResource, z } from "trimtab";

/** The typical operator's kind. Each App asks for a Deployment, a Service and a ConfigMap, and names a Secret. */
export const App = defineResource({
  group: "bench.example.com",
  version: "v1",
  kind: "App",
  spec: z.object({ image: z.string(), replicas: z.int().min(0), config: z.string(), secret: z.string() }),
  status: z.object({ url: z.string() }),
});
