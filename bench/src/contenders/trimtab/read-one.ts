// Every Cluster reads the same ConfigMap.
import { createOperator, defineController } from "trimtab";
import { ConfigMap } from "trimtab/kinds";
import { Cluster } from "../../fan-out/kinds.ts";
import { reportRetained } from "./retained.ts";
import { countRun } from "./tally.ts";

reportRetained();

const clusters = defineController(Cluster, {
  reads: [ConfigMap],
  async reconcile({ spec }, ctx) {
    countRun();
    const settings = await ctx.get(ConfigMap, spec.settings);
    ctx.setStatus({ summary: settings?.data?.version ?? "" });
  },
});

export default createOperator({ name: "bench", controllers: [clusters] });
