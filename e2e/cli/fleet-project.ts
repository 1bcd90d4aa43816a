// A project whose operator has a controller, a finalizer and no webhooks. The command and this process both load it.
import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { defineKind } from "@trimtab/core";
import { CustomResourceDefinition, Lease } from "@trimtab/core/kinds";
import { afterAll } from "vitest";
import { installCrds } from "../../packages/cli/src/cluster/crds.ts";
import { emptyProject } from "../import/project.ts";
import { plane } from "../support/plane.ts";

export const SHARD = "trimtab.dev/shard";

/** Makes the project, for a whole file. Its operator works in `namespace`, and has its Leases there. */
export async function fleetProject(name: string) {
  const cwd = emptyProject();
  const namespace = await plane.namespace();
  const group = `${name}.example.com`;
  const source = `
    import { createOperator, defineController, defineResource, z } from "trimtab";
    const Jar = defineResource({
      group: "${group}", version: "v1", kind: "Jar",
      spec: z.object({ size: z.int().min(0).default(0), lid: z.boolean().default(false), tags: z.array(z.string()).default([]) }),
    });
    const jars = defineController(Jar, {
      selector: { labels: "!ignored" },
      reconcile() {},
      finalize({ spec }) { if (spec.lid) throw new Error("The lid is stuck"); },
    });
    export const make = () => createOperator({ name: "${name}", controllers: [jars], namespaces: ["${namespace}"] });
    export default make();`;
  mkdirSync(join(cwd, "src"));
  for (const file of ["src/operator.ts", "operator.js"]) writeFileSync(join(cwd, file), source);
  const { default: operator, make } = createRequire(import.meta.url)(join(cwd, "operator.js"));

  const Jar = defineKind({ group, version: "v1", kind: "Jar" });
  const started = [];
  afterAll(async () => {
    await Promise.all(started.map((replica) => replica.stop()));
    await plane.client.delete(CustomResourceDefinition, `jars.${group}`);
  });
  const ignore = () => undefined;
  return {
    cwd,
    namespace,
    operator,
    Jar,
    install: () => installCrds(plane.client, [operator.resources[0].crd()], { fieldManager: name }),
    jar: (name, metadata = {}, spec = {}) =>
      plane.client.create(Jar, { metadata: { name, namespace, ...metadata }, spec }),
    /** Runs a shard's replica, and waits until it has a Lease. */
    async start(shard) {
      const replica = make();
      started.push(replica);
      await replica.start({
        kubeconfig: plane.kubeconfig,
        shard,
        leaderElection: { namespace, leaseDuration: { seconds: 15 }, retryPeriod: { milliseconds: 300 } },
        logger: { debug: ignore, info: ignore, warn: ignore, error: ignore },
      });
      await plane.waitFor(Lease, shard === "default" ? name : `${name}.${shard}`, { namespace });
      return replica;
    },
  };
}
