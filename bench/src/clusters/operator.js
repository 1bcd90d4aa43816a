// The operator that is measured. Its argument is a kubeconfig. A Widget's label names the Secret of its cluster.
import { createOperator, defineController } from "trimtab";
import { ConfigMap } from "trimtab/kinds";
import { Widget } from "../widget.js";
import { reportUsage } from "../usage.js";

/** @type {Set<string>} */
const reconciled = new Set();
reportUsage(() => reconciled.size);

const widgets = defineController(Widget, {
  clusters: "secret",
  async reconcile({ metadata: { name, labels }, spec: { payload } }, ctx) {
    const remote = await ctx.cluster({ secret: labels?.cluster ?? "" });
    await remote.apply(ConfigMap, { metadata: { name }, data: { payload } });
    await remote.prune();
    ctx.setStatus({ configMap: name });
    reconciled.add(name);
  },
});

await createOperator({ name: "bench", controllers: [widgets] }).run({ kubeconfig: process.argv[2] });
