// Every Cluster lists every ConfigMap, and counts them.
import { createOperator, defineController } from "trimtab";
import { ConfigMap } from "trimtab/kinds";
import { Cluster } from "../../fan-out/kinds.ts";
import { reportRetained } from "./retained.ts";
import { countRun } from "./tally.ts";

reportRetained();

const clusters = defineController(Cluster, {
  reads: [ConfigMap],
  async reconcile(_cluster, ctx) {
    countRun();
    ctx.setStatus({ summary: `${(await ctx.list(ConfigMap)).length}` });
  },
});

export default createOperator({ name: "bench", controllers: [clusters] });
