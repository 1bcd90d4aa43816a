import { readFileSync } from "node:fs";
import { anyKind } from "@trimtab/core";
import { Deployment, Secret } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { manifest } from "./bundles.ts";
import { deployment, fleet, paced } from "./rollouts.ts";

// The Secret leads to this very cluster, whose Pods start. The handler never waits, so only the rollout can.
const ways = {
  "of a run-time kind": (ctx) => ctx,
  "in another cluster": async (ctx) => {
    const stringData = { value: readFileSync(plane.kubeconfig, "utf8") };
    if (!(await ctx.get(Secret, "far")))
      await ctx.client.apply(Secret, { metadata: { name: "far" }, stringData });
    return ctx.cluster({ secret: "far" });
  },
};

test.each(Object.entries(ways))(
  "workloads %s restart in turn, and are put back meanwhile",
  async (_, reach) => {
    const version = (image) =>
      paced(
        [anyKind],
        async (name, ctx) =>
          void (await (await reach(ctx)).applyAll([manifest(Deployment, name, deployment(name, image))])),
        { clusters: true, rollout: { atOnce: 1, progressDeadline: { milliseconds: 300 } } },
      );
    const s = await fleet(3, version("v1"));
    await s.upgrade(version("bad"));
    const { holders, others } = await s.stands(1, 2);
    const stopped = await waitFor(() => s.diagnoses().find(({ type }) => type === "rollout-stopped"));
    expect(stopped.message).toContain(`waits for Deployment ${holders[0]}`);
    expect(await s.having("bad")).toEqual(holders);

    const { uid } = (await s.get(Deployment, others[0])).metadata;
    await s.delete(Deployment, others[0]);
    await s.until(Deployment, others[0], ({ metadata }) => metadata.uid !== uid);
    expect(await s.having("v1")).toEqual(others);

    await s.upgrade(version("v2"));
    await s.through();
    expect(await s.having("v2")).toEqual(s.names);
  },
);
