// Every Cluster lists every Cluster, and counts them.
import { createOperator, defineController } from "trimtab";
import { Cluster } from "../../fan-out/kinds.ts";
import { reportRetained } from "./retained.ts";
import { countRun } from "./tally.ts";

reportRetained();

const clusters = defineController(Cluster, {
  async reconcile(_cluster, ctx) {
    countRun();
    ctx.setStatus({ summary: `${(await ctx.list(Cluster)).length}` });
  },
});

export default createOperator({ name: "bench", controllers: [clusters] });
