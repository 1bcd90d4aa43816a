import { createOperator, defineController, readiness, TerminalError } from "trimtab";
import { ConfigMap, Job, Service } from "trimtab/kinds";
import { hosts, job, LABEL, limitsOf, service } from "./children.ts";
import { conversion, MiniCluster } from "./resource.ts";
import { webhook } from "./webhook.ts";

const miniClusters = defineController(MiniCluster, {
  owns: [ConfigMap, Job, Service],
  async reconcile(cluster, ctx) {
    await ctx.apply(ConfigMap, hosts(cluster));
    await ctx.apply(Service, service(cluster));
    // A new size is applied in place. Any other change is refused by the Job, which is then made again.
    const nodes = await ctx.apply(Job, job(cluster), { recreate: true });

    const up = nodes.status?.ready ?? 0;
    ctx.setStatus({ size: up, selector: `${LABEL}=${cluster.metadata.name}` });
    const { state, reason, message } = readiness(nodes);
    if (state === "failed") throw new TerminalError(message, { reason });
    const { minSize } = limitsOf(cluster);
    if (state !== "ready" && up < minSize)
      return ctx.wait("Gathering", `${up} nodes are up, and work begins with ${minSize}`);
  },
});

export default createOperator({
  name: "minicluster",
  controllers: [miniClusters],
  webhooks: [webhook, conversion],
});
