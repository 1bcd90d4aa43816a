import { z } from "zod";
import type { KubeObject, ObjectMeta } from "../../resource/kind.ts";
import { defineResource } from "../../resource/resource.ts";

/** The resource that the tests reconcile. */
export const Website = defineResource({
  group: "example.com",
  version: "v1",
  kind: "Website",
  spec: z.object({ html: z.string(), replicas: z.int().default(1) }),
  status: z.object({ url: z.string() }),
});

/** The stored Website `shop/home`. */
export function website(metadata: Partial<ObjectMeta> = {}, rest: object = {}): KubeObject {
  const stored = { namespace: "shop", name: "home", uid: "uid-1", resourceVersion: "1", generation: 1 };
  return {
    apiVersion: "example.com/v1",
    kind: "Website",
    metadata: { ...stored, ...metadata },
    ...rest,
  } as KubeObject;
}
