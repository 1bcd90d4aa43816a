import { createClient } from "@trimtab/core";
import { ConfigMap } from "@trimtab/core/kinds";
import { startControlPlane } from "@trimtab/testing";
import { expect, test } from "vitest";

test("while the server sends GOAWAYs, each write is carried out exactly once", async () => {
  // The highest chance that the server accepts: 600 requests meet about a dozen.
  await using plane = await startControlPlane({
    controllers: false,
    simulatedNode: false,
    apiServerFlags: ["--goaway-chance=0.02"],
  });
  await using client = await createClient({ kubeconfig: plane.kubeconfig });
  const metadata = { generateName: "once-", labels: { once: "" } };
  const writer = async () => {
    for (let count = 0; count < 30; count++) await client.create(ConfigMap, { metadata });
  };
  await Promise.all(Array.from({ length: 20 }, writer));
  expect(await client.list(ConfigMap, { labels: "once" })).toHaveLength(600);
});
