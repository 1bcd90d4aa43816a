import { createOperator } from "trimtab";
import { checkCrashes, type ProxiedRequest, startControlPlane } from "trimtab/testing";
import { expect, test } from "vitest";
import operator from "../src/operator.ts";
import { PROMOTE, STEP_DOWN } from "../src/postgres.ts";
import { type Stage, stage } from "./stage.ts";

// The scenario has about 55 writes, and a crash on both sides of each takes minutes.
const crashesEverywhere = process.env.ALL_CRASHES === "1";

/** The writes that are not the same when they are made twice. */
const isDelicate = ({ resource, name, query }: ProxiedRequest) =>
  resource === "secrets" ||
  (resource === "jobs" && name !== "shop-init") ||
  [STEP_DOWN, PROMOTE].some((argv) => argv.at(-1) === query.command);

const restarted = () => createOperator({ name: operator.name, controllers: operator.controllers });

test(
  "it survives crashes in a creation, a backup, an upgrade and a resize",
  { timeout: crashesEverywhere ? 1_800_000 : 300_000 },
  async () => {
    await using plane = await startControlPlane({ crds: operator.resources });
    const { kubeconfig } = await plane.serviceAccountFor(operator);
    const shops = new Map<string, Stage>();
    async function live(namespace: string) {
      const shop = await stage(plane, namespace);
      shops.set(namespace, shop);
      // The longest period, so that no second backup comes due.
      await shop.create({ backup: { periodSeconds: 2 ** 31 - 1, keep: 1 } });
      await shop.ready();
      const before = await shop.data();
      await shop.edit({ version: "17.6", storageGi: 20 });
      await shop.ready();
      expect((await shop.data()).password).toBe(before.password);
    }

    const { survived } = await checkCrashes(plane, restarted, {
      kubeconfig,
      steps: [live],
      only: (write) => crashesEverywhere || isDelicate(write),
      outside: (namespace) => shops.get(namespace)?.postgres.primaries,
      concurrency: 4,
      timeout: { seconds: 60 },
    });

    expect(survived.length).toBeGreaterThanOrEqual(crashesEverywhere ? 80 : 8);
  },
);
