import { createOperator, defineController, isReady, optional, type Rule } from "trimtab";
import { PersistentVolumeClaim, Pod, PodDisruptionBudget, Service, StatefulSet } from "trimtab/kinds";
import { claim, statefulSet } from "./children.ts";
import { backUp, DATA_KINDS, initialize } from "./data.ts";
import { Certificate, Database } from "./kinds.ts";
import { elect, inspect, upgrade } from "./servers.ts";

const databases = defineController(Database, {
  owns: [...DATA_KINDS, Service, PodDisruptionBudget, optional(Certificate)],
  reads: [Pod],
  rollout: { atOnce: 1 },
  async reconcile(database, ctx) {
    const { name, namespace } = database.metadata;
    const { spec, status } = database;
    const labels = { database: name };
    const volumes = await ctx.list(PersistentVolumeClaim, { labels });
    const initializing = await initialize(database, volumes.length > 0, ctx);
    if (initializing) return initializing;

    // Any volume may be the primary's, so each has a server. A plan runs no command, and goes by the status.
    const count = 1 + Math.max(0, ...volumes.map(({ metadata }) => Number(metadata.name.split("-").at(-1))));
    const pods = Array.from({ length: count }, (_, index) => `${name}-${index}`);
    const servers = ctx.dryRun ? [] : await Promise.all(pods.map((pod) => inspect(pod, ctx)));
    const primary = ctx.dryRun ? status?.primary : await elect(servers, status?.primary, ctx);
    if (primary) {
      const selector = { "statefulset.kubernetes.io/pod-name": primary };
      await ctx.apply(Service, { metadata: { name }, spec: { selector, ports: [{ port: 5432 }] } });
      ctx.setStatus({ primary });
      await backUp(database, ctx);
    }
    const budget = { maxUnavailable: 1, selector: { matchLabels: labels } };
    await ctx.apply(PodDisruptionBudget, { metadata: { name }, spec: budget });
    if (spec.issuer) {
      const dnsNames = [name, `${name}.${namespace}.svc`];
      const tls = { secretName: `${name}-tls`, issuerRef: { name: spec.issuer }, dnsNames };
      const certificate = await ctx.apply(Certificate, { metadata: { name }, spec: tls });
      if (!isReady(certificate)) return ctx.wait("Issuing", `The Certificate ${name} is not ready`);
    }

    // A new server copies the primary, so none is added without one.
    const replicas = primary ? Math.max(count, spec.servers) : count;
    for (let index = 0; index < replicas; index++) {
      const metadata = { name: `data-${name}-${index}`, labels };
      await ctx.apply(PersistentVolumeClaim, { metadata, spec: claim(database) }, { adopt: true });
    }
    const body = { metadata: { name }, spec: statefulSet(database, labels, replicas) };
    const set = await ctx.apply(StatefulSet, body, { roll: true, leave: ["spec.volumeClaimTemplates"] });
    const isChanged = set.status?.observedGeneration !== set.metadata.generation;
    if (isChanged) return ctx.wait("Updating", "Servers are about to start or restart");
    if (!ctx.dryRun) return upgrade(set, servers, ctx);
  },
});

const exec: Rule = { kind: Pod, subresource: "exec", verbs: ["get", "create"] };
const rules: Rule[] = [exec, { kind: Pod, verbs: ["delete"] }];
export default createOperator({ name: "database", controllers: [databases], rules, installCrds: true });
