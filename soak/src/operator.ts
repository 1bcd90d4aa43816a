// One replica. It is written as a user would write it, apart from its journal.
import { type Context, createOperator, defineController } from "@trimtab/core";
import { ConfigMap } from "@trimtab/core/kinds";
import { FAR, Item, NEAR } from "./item.ts";
import { openJournal } from "./journal.ts";

const [folder = "", name = "", kubeconfig, lease] = process.argv.slice(2);
const note = openJournal(folder, name).bind(undefined, name);
let runs = 0;

// A run counts from its first line until it returns or is told to stop.
async function noted(
  uid: string,
  { signal }: Pick<Context, "signal">,
  acquires: boolean,
  work: (run: number) => Promise<void>,
) {
  const run = ++runs;
  const end = () => note({ what: "end", uid, run });
  note({ what: "begin", uid, run, acquires });
  signal.addEventListener("abort", end);
  try {
    await work(run);
  } finally {
    signal.removeEventListener("abort", end);
    if (!signal.aborted) end();
  }
}

const items = defineController(Item, {
  owns: [ConfigMap],
  reconcile: ({ metadata: { name, uid }, spec }, ctx) =>
    noted(uid, ctx, true, async () => {
      const data = { value: spec.value };
      for (let index = 0; index < spec.children; index++) {
        await ctx.apply(ConfigMap, { metadata: { name: `${name}-${index}` }, data });
      }
      if (spec.far) await ctx.apply(ConfigMap, { metadata: { name, namespace: FAR }, data });
      await ctx.prune();
      ctx.setStatus(data);
      if (spec.polls) ctx.requeueAfter({ seconds: 2 });
    }),
  finalize: ({ metadata: { uid } }, ctx) =>
    noted(uid, ctx, false, async (run) => {
      await new Promise((resolve) => setTimeout(resolve, 20));
      note({ what: "release", uid, run });
    }),
});

const operator = createOperator({
  name: "soak",
  controllers: [items],
  kubeconfig,
  namespaces: [NEAR, FAR],
  leaderElection: { namespace: NEAR, leaseDuration: { seconds: Number(lease) } },
  logLevel: "warn",
});

setInterval(() => {
  gc?.();
  const [heap, handles] = [process.memoryUsage().heapUsed, process.getActiveResourcesInfo().length];
  note({ what: "usage", heap, handles, leads: operator.isLeader });
}, 10_000);
process.on("disconnect", () => process.exit());
await operator.run();
