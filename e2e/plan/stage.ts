import { createOperator, defineController } from "@trimtab/core";
import { plan } from "@trimtab/testing";
import { Widget } from "../runtime/resources.ts";
import { stage } from "../runtime/stage.ts";

/** A stage on which controllers can also be planned, through its proxy. */
export async function planStage() {
  const s = await stage();
  const operatorOf = (controllers, options = {}) =>
    createOperator({
      name: "test",
      controllers: [controllers].flat(),
      namespaces: [s.namespace],
      ...options,
    });
  return Object.assign(s, {
    operatorOf,
    plan: (controllers, options = {}, through = s.proxy) => plan(through, operatorOf(controllers), options),
    /** Runs controllers until these Widgets are ready, and stops them. */
    async settle(controllers, ...names) {
      const operator = await s.start(controllers);
      for (const name of names) await s.ready(name);
      await operator.stop();
      s.proxy.clearLog();
    },
  });
}

/** A controller of Widgets. */
export const widgets = (owns, reconcile, options = {}) =>
  defineController(Widget, { owns, reconcile, ...options });

/** A workload's body. */
export const workload = (name, image, spec = {}) => ({
  metadata: { name },
  spec: {
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name } }, spec: { containers: [{ name: "main", image }] } },
    ...spec,
  },
});

/** The verdicts of a plan that any object has, with their counts. */
export const counts = ({ summary: { total: _total, ...summary } }) =>
  Object.fromEntries(Object.entries(summary).filter(([, count]) => count > 0));

/** A plan's groups, in a line each. */
export const titles = ({ groups }) => groups.map(({ count, title }) => `${count}: ${title}`);
