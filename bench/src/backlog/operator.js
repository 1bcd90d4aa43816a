// The operator that is measured. Its argument is a kubeconfig.
import { createOperator, defineController } from "trimtab";
import { ConfigMap } from "trimtab/kinds";
import { reportUsage } from "../usage.js";
import { Widget } from "./widget.js";

/** @type {Set<string>} */
const reconciled = new Set();
reportUsage(() => reconciled.size);

const widgets = defineController(Widget, {
  owns: [ConfigMap],
  async reconcile({ metadata: { name }, spec }, ctx) {
    await ctx.apply(ConfigMap, { metadata: { name }, data: { payload: spec.payload } });
    ctx.setStatus({ configMap: name });
    reconciled.add(name);
  },
});

await createOperator({ name: "bench", controllers: [widgets] }).run({ kubeconfig: process.argv[2] });
