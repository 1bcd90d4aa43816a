// The benchmark's operator on Trimtab, with every default. `trimtab build` makes what is measured.
import { createOperator, defineController } from "trimtab";
import { ConfigMap, Secret } from "trimtab/kinds";
import { Widget } from "../../widget.js";

const widgets = defineController(Widget, {
  owns: [ConfigMap],
  reads: [Secret],
  async reconcile({ metadata: { name }, spec }, ctx) {
    const data: Record<string, string> = { payload: spec.payload };
    if (spec.secret) {
      const secret = await ctx.get(Secret, spec.secret);
      data.secretBytes = `${Buffer.byteLength(secret?.data?.value ?? "", "base64")}`;
    }
    await ctx.apply(ConfigMap, { metadata: { name }, data });
    ctx.setStatus({ configMap: name });
  },
});

export default createOperator({ name: "bench", controllers: [widgets] });
