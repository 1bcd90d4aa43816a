// The operator that `version-1.json` is a run of. Neither may change: they stand for what users have saved.
import { createOperator, defineController, defineResource, z } from "@trimtab/core";
import { ConfigMap, Secret } from "@trimtab/core/kinds";

/** A text that is kept in a ConfigMap. */
export const Note = defineResource({
  group: "example.com",
  version: "v1",
  kind: "Note",
  spec: z.object({ text: z.string(), page: z.string().default("first") }),
  status: z.object({ written: z.string() }),
});

const notes = defineController(Note, {
  owns: [ConfigMap],
  reads: [Secret],
  async reconcile({ metadata: { name }, spec }, ctx) {
    if (!(await ctx.get(Secret, "key"))) return ctx.wait("KeyMissing", "Secret key does not exist");
    await ctx.apply(ConfigMap, { metadata: { name: `${name}-${spec.page}` }, data: { text: spec.text } });
    await ctx.prune();
    ctx.setStatus({ written: ctx.now().toISOString() });
    ctx.log.info("Written", { page: spec.page });
    ctx.event("Written", `Wrote the ${spec.page} page`);
    ctx.requeueAfter({ hours: 1 });
  },
});

export default createOperator({ name: "notes", controllers: [notes] });
