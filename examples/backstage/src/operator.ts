import { randomBytes } from "node:crypto";
import { type ApplyOptions, createOperator, defineController, isReady, optional } from "trimtab";
import { ConfigMap, Secret } from "trimtab/kinds";
import type { DesiredObject } from "trimtab/model";
import { Backstage, ServiceMonitor } from "./kinds.ts";
import { BUILT_IN, modelOf, PORTAL } from "./model.ts";

const backstages = defineController(Backstage, {
  owns: [...BUILT_IN, optional(ServiceMonitor)],
  reads: [ConfigMap],
  // New defaults, or an edit of a ConfigMap that many share, restart two portals at a time.
  rollout: { atOnce: 2 },
  async reconcile(backstage, ctx) {
    const { metadata, spec } = backstage;
    const missing = (kind: string, name: string) =>
      ctx.wait("ConfigMissing", `${kind} ${name} does not exist`);

    const overrides = spec.overrides ? await ctx.get(ConfigMap, spec.overrides) : undefined;
    if (spec.overrides && !overrides) return missing("ConfigMap", spec.overrides);
    const configMaps = [];
    for (const name of spec.appConfig.configMaps) {
      const configMap = await ctx.get(ConfigMap, name);
      if (!configMap) return missing("ConfigMap", name);
      configMaps.push(configMap);
    }
    for (const name of spec.appConfig.secrets) {
      if (!(await ctx.get(Secret, name))) return missing("Secret", name);
    }

    const monitored = ctx.isServed(ServiceMonitor);
    const password = randomBytes(24).toString("base64url");
    const model = modelOf(backstage, { configMaps, overrides, monitored, password });
    const children = await ctx.applyAll(model, (object) => policyOf(object, `${metadata.name}-backstage-db`));
    await ctx.prune();

    ctx.setStatus({ url: `http://${metadata.name}-backstage.${metadata.namespace}.svc` });
    const workloads = children.filter(({ kind }) => kind === "Deployment" || kind === "StatefulSet");
    const starting = workloads.find((workload) => !isReady(workload));
    if (starting) return ctx.wait("RollingOut", `${starting.kind} ${starting.metadata.name} is rolling out`);
  },
});

export default createOperator({ name: "backstage", controllers: [backstages], installCrds: true });

function policyOf(object: DesiredObject, database: string): ApplyOptions | undefined {
  const { kind } = object.kind;
  if (kind === "Deployment") {
    // The default is only a number to start with.
    const isDefault = object.sourceOf("spec.replicas")?.layer === PORTAL.name;
    return { roll: true, leave: isDefault ? ["spec.replicas"] : [] };
  }
  // The data and its password outlive the Backstage, and the next one of the same name takes them up.
  // A volume claim is kept by default.
  if (kind === "Secret" && object.name === database) return { once: true, keep: true };
}
