// The operator that is measured. Its arguments are a kubeconfig, the folder in which its gateway announces itself
// (empty for no gateway), and how many runs to make by asking for one after another (0 for none).
import { createOperator, defineController } from "trimtab";
import { ConfigMap } from "trimtab/kinds";
import { Widget } from "../widget.js";
import { measureRetained, reportUsage } from "../usage.js";

const [kubeconfig, folder, total] = process.argv.slice(2);
const wanted = Number(total);
process.env.TRIMTAB_GATEWAYS = folder;

let runs = 0;
/** @type {number[]} */
const retainedBytes = [];
/** @type {Set<string>} */
const reconciled = new Set();
reportUsage(() => reconciled.size, retainedBytes);

const widgets = defineController(Widget, {
  owns: [ConfigMap],
  async reconcile({ metadata: { name }, spec }, ctx) {
    await ctx.apply(ConfigMap, { metadata: { name }, data: { payload: spec.payload } });
    ctx.setStatus({ configMap: name });
    reconciled.add(name);
    if (++runs > wanted) return;
    ctx.log.info("Once more", { runs });
    ctx.requeueAfter({ milliseconds: 0 });
    if (runs % (wanted / 10) === 0) retainedBytes.push(measureRetained());
  },
});

const plugins = folder ? [(await import("trimtab/gateway")).gateway({ port: 0 })] : [];
await createOperator({ name: "bench", controllers: [widgets], plugins }).run({ kubeconfig });
