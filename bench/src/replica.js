// One replica of the operator that `handover` and `shards` measure. Its arguments are a kubeconfig, a name for
// this process, and its shard if it has one. It answers the benchmark only once it is ready.
import { createOperator, defineController } from "trimtab";
import { ConfigMap } from "trimtab/kinds";
import { Widget } from "./widget.js";
import { reportUsage } from "./usage.js";

const [kubeconfig, replica = "", shard] = process.argv.slice(2);
/** @type {Set<string>} */
const reconciled = new Set();

const widgets = defineController(Widget, {
  owns: [ConfigMap],
  async reconcile({ metadata: { name }, spec: { payload } }, ctx) {
    // Only an edit is signed, so that a new leader has nothing else to write.
    const signature = payload.startsWith("edited") ? { replica } : undefined;
    await ctx.apply(ConfigMap, { metadata: { name }, data: { payload, ...signature } });
    ctx.setStatus({ configMap: name });
    reconciled.add(name);
  },
});

const operator = createOperator({ name: "bench", controllers: [widgets], leaderElection: true, shard });
const running = operator.run({ kubeconfig });
reportUsage(() => reconciled.size, [], operator.ready());
await running;
