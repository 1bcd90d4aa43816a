// What the tests of paced rollouts share.
import { createOperator, defineController, isReady } from "@trimtab/core";
import { ConfigMap, Deployment, Service } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { plane } from "../support/plane.ts";
import { Widget } from "./resources.ts";
import { condition, patiently, stage } from "./stage.ts";

export const PLACE = "widget.test.trimtab.dev/rollout-place";

/** The Pods of an image whose name begins with "bad" never start. */
export function podOf(name: string, image: string) {
  const annotations = image.startsWith("bad") ? { "testing.trimtab/phase": "Pending" } : {};
  return { metadata: { labels: { app: name }, annotations }, spec: { containers: [{ name: "app", image }] } };
}

export const deployment = (name: string, image: string, spec = {}) => ({
  metadata: { name },
  spec: { selector: { matchLabels: { app: name } }, template: podOf(name, image), ...spec },
});

/** One version of an operator: a ConfigMap, then a Deployment, then a Service. An object's text may name its own image. */
export function version(image: string, options = {}, config = image) {
  return defineController(Widget, {
    owns: [ConfigMap, Deployment, Service],
    rollout: { atOnce: 1 },
    async reconcile({ metadata: { name }, spec }, ctx) {
      ctx.setStatus({ text: image });
      await ctx.apply(ConfigMap, { metadata: { name }, data: { config } });
      const workload = await ctx.apply(Deployment, deployment(name, spec.text === "one" ? image : spec.text));
      await ctx.apply(Service, {
        metadata: { name },
        spec: { clusterIP: "None", selector: { app: name }, ports: [{ name: "web", port: 80 }] },
      });
      await ctx.prune();
      if (!isReady(workload)) return ctx.wait("RollingOut", "Its Pods are starting");
    },
    ...options,
  });
}

/** A controller with one place, whose handler gets the object's name. */
export const paced = (owns, handle, options = {}, kind = Widget) =>
  defineController(kind, {
    owns,
    rollout: { atOnce: 1 },
    reconcile: (object, ctx) => handle(object.metadata.name, ctx, object),
    ...options,
  });

export const waits = (object) => condition(object, "RolloutPending")?.status === "True";

/** Objects that are ready under a first version. */
export async function fleet(size: number, first = version("v1"), kind = Widget) {
  const s = await stage();
  const names = Array.from({ length: size }, (_, index) => `w${index}`);
  let operator = await s.start(first);
  const progress = () => s.of("rollout").at(-1)?.rollout;
  const namesOf = (objects) => objects.map(({ metadata }) => metadata.name);
  const self = {
    ...s,
    names,
    progress,
    stop: () => operator.stop(),
    /** Replaces the operator, and forgets what the last one did. */
    async upgrade(controllers, options = {}) {
      await operator.stop();
      s.proxy.clearLog();
      s.events.length = 0;
      operator = await s.start(controllers, options);
    },
    /** The same, with only the generated permissions. Its requests do not pass the proxy. */
    async deploy(controller, options = {}) {
      const declared = { name: "test", controllers: [controller], namespaces: [s.namespace], ...options };
      const { kubeconfig } = await plane.serviceAccountFor(createOperator(declared));
      await self.upgrade(controller, { ...options, kubeconfig });
    },
    /** The names of the workloads that have an image. */
    having: async (image: string, of = Deployment) =>
      namesOf((await s.list(of)).filter((it) => it.spec.template.spec.containers[0].image === image)),
    holders: async () =>
      namesOf(
        (await s.list(kind)).filter((it) =>
          Object.keys(it.metadata.annotations ?? {}).some((name) => name.endsWith("/rollout-place")),
        ),
      ),
    /** Waits until the rollout stands still with so many holders and so many in line. */
    async stands(restarting: number, waiting: number) {
      const isSo = () => progress()?.restarting.length === restarting && progress().waiting === waiting;
      await waitFor(() => isSo() && s.runs().length === s.ends().length, patiently);
      const holders = await self.holders();
      return { holders, others: names.filter((name) => !holders.includes(name)) };
    },
    /** Waits until each object has run, all are ready, and none has a mark. */
    async through(except: string[] = []) {
      const isThrough = (name) => s.ends(name).at(-1)?.outcome === "ready" || except.includes(name);
      await waitFor(async () => names.every(isThrough) && (await self.holders()).length === 0, patiently);
    },
  };
  await Promise.all(names.map((name) => s.create(kind, name, { spec: {} })));
  await self.through();
  await waitFor(async () => (await s.list(Deployment)).every(isReady), patiently);
  return self;
}
