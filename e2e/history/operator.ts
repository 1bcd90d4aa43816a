// The operator under test. It is an ordinary one, which knows nothing of the cluster's history.
import { randomUUID } from "node:crypto";
import { type BodyOf, type Controller, defineController, type Kind } from "@trimtab/core";
import { ConfigMap, Secret } from "@trimtab/core/kinds";
import { CHILDREN, KINDS } from "./children.ts";
import { Site } from "./resources.ts";

/** The label of the ConfigMaps that each stand for a tenant. */
export const TENANT_LABELS = { tenant: "yes" };

/** The controller of Sites. Those of every namespace serve the tenants that are listed in `home`. */
export function siteController(home: string): Controller {
  return defineController(Site, {
    owns: KINDS,
    reads: [ConfigMap],
    async reconcile({ spec }, ctx) {
      ctx.setCondition({ type: "Note", status: "True", reason: "Given", message: spec.message });
      if (spec.failure !== undefined) throw new Error(spec.failure);

      const generate = (name: string, adopt: boolean) =>
        ctx.apply(
          Secret,
          { metadata: { name }, stringData: { password: randomUUID() } },
          { once: true, adopt },
        );
      for (const [name, { body, adopt }] of Object.entries(spec.children)) {
        const { kind, isGenerated } = CHILDREN[name]!;
        if (isGenerated) await generate(name, adopt);
        else await ctx.apply(kind, withStringData(body as BodyOf<Kind>), { adopt });
      }
      for (const { metadata } of await ctx.list(ConfigMap, { namespace: home, labels: TENANT_LABELS })) {
        await generate(metadata.name, false);
      }
      await ctx.prune();
    },
  });
}

// That is how operators write a Secret, and it is not how the server stores one.
function withStringData({ data, ...body }: BodyOf<Kind> & { data?: Record<string, string> }): BodyOf<Kind> {
  if (!data) return body;
  const decoded = Object.entries(data).map(([key, value]) => [key, Buffer.from(value, "base64").toString()]);
  return { ...body, stringData: Object.fromEntries(decoded) } as BodyOf<Kind>;
}
