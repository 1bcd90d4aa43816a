// Every Cluster lists the Members that refer to it.
import { createOperator, defineController } from "trimtab";
import { Cluster, Member } from "../../fan-out/kinds.ts";
import { reportRetained } from "./retained.ts";
import { countRun } from "./tally.ts";

reportRetained();

const clusters = defineController(Cluster, {
  reads: [Member],
  async reconcile({ metadata: { name } }, ctx) {
    countRun();
    const members = await ctx.list(Member, { fields: { "spec.clusterRef": name } });
    ctx.setStatus({ summary: `${members.reduce((sum, { spec }) => sum + spec.weight, 0)}` });
  },
});

export default createOperator({ name: "bench", controllers: [clusters] });
