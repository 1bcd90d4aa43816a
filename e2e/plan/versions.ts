// Seeded versions of one operator. Each is a set of choices, from which its handler declares its children.
import fc from "fast-check";
import { createOperator, defineController, isReady } from "trimtab";
import { ConfigMap, Deployment, Secret, Service, StatefulSet } from "trimtab/kinds";
import { Part, Widget } from "./resources.ts";

const CHOICES = {
  image: fc.constantFrom("db:16.1", "db:16.2"),
  env: fc.shuffledSubarray(["A", "B", "C"]),
  sidecar: fc.boolean(),
  replicas: fc.constantFrom(undefined, 1, 3),
  config: fc.constantFrom({ a: "1" }, { a: "2" }, { a: "1", b: "1" }),
  configName: fc.constantFrom("config", "settings"),
  password: fc.constantFrom("first-password", "second-password"),
  ports: fc.shuffledSubarray([80, 443, 9090], { minLength: 1 }),
  label: fc.constantFrom(undefined, "blue"),
  selector: fc.constantFrom("web", "web", "web", "other"),
  recreate: fc.boolean(),
  serviceName: fc.constantFrom("data", "data", "data", "headless"),
  part: fc.constantFrom(undefined, "one", "two"),
  finalize: fc.boolean(),
  waitsEarly: fc.constantFrom(false, false, false, true),
  throws: fc.constantFrom(false, false, false, false, false, false, true),
};

/** A version that works, and one that differs from it in a few choices. */
export function versionsOf(seed: number) {
  const arbitrary = fc.tuple(
    fc.record(CHOICES),
    fc.record(CHOICES),
    fc.shuffledSubarray(Object.keys(CHOICES), { minLength: 4, maxLength: 10 }),
  );
  const [[first, other, changed]] = structuredClone(
    fc.sample(arbitrary, { seed, numRuns: 1, unbiased: true }),
  );
  const before = { ...first, waitsEarly: false, throws: false };
  return [before, { ...before, ...Object.fromEntries(changed.map((name) => [name, other[name]])) }];
}

/** The children that a version declares for a Widget. */
export function childrenOf(choices, name: string) {
  const labels = { app: name, ...(choices.label && { colour: choices.label }) };
  const metadata = { name, labels };
  const selector = { matchLabels: { app: name, tier: choices.selector } };
  const config = `${name}-${choices.configName}`;
  const main = {
    name: "main",
    image: choices.image,
    env: choices.env.map((variable) => ({ name: variable, value: "on" })),
    envFrom: [{ configMapRef: { name: config } }],
    ports: choices.ports.map((containerPort) => ({ containerPort })),
  };
  const containers = [main, ...(choices.sidecar ? [{ name: "exporter", image: "exporter:1" }] : [])];
  const template = { metadata: { labels: selector.matchLabels }, spec: { containers } };
  const ports = choices.ports.map((port) => ({ name: `p${port}`, port }));
  return [
    [ConfigMap, { metadata: { name: config }, data: choices.config }],
    [Secret, { metadata, stringData: { password: choices.password } }],
    [Service, { metadata, spec: { selector: selector.matchLabels, ports } }],
    [
      Deployment,
      { metadata, spec: { replicas: choices.replicas, selector, template } },
      { roll: true, recreate: choices.recreate },
    ],
    ...(choices.part ? [[Part, { metadata, spec: { text: choices.part } }]] : []),
    [
      StatefulSet,
      { metadata, spec: { serviceName: choices.serviceName, selector, template } },
      { recreate: true },
    ],
  ];
}

/** The operator of a version. */
export function operatorOf(choices, options = {}) {
  const widgets = defineController(Widget, {
    owns: [ConfigMap, Secret, Service, Deployment, StatefulSet, Part],
    ...options,
    async reconcile({ metadata: { name } }, ctx) {
      for (const [kind, body, policy] of childrenOf(choices, name)) {
        const live = await ctx.apply(kind, body, policy);
        if (kind === Deployment && choices.waitsEarly && !isReady(live)) return ctx.wait("Starting", "Soon");
      }
      if (choices.throws) throw new Error("A bug");
      await ctx.prune();
      ctx.setStatus({ text: choices.image });
    },
    ...(choices.finalize && { finalize() {} }),
  });
  const parts = defineController(Part, {
    owns: [ConfigMap],
    async reconcile({ metadata: { name }, spec }, ctx) {
      await ctx.apply(ConfigMap, { metadata: { name: `${name}-part` }, data: { text: spec.text } });
    },
  });
  return createOperator({ name: "seeded", controllers: [widgets, parts] });
}
