// The operator that is measured. Its argument is a kubeconfig.
import { createOperator, defineWebhook } from "trimtab";
import { Widget } from "../widget.js";
import { reportUsage } from "../usage.js";

reportUsage(() => 0);

const webhook = defineWebhook(Widget, {
  validate({ spec }, ctx) {
    if (spec.payload === "") ctx.deny("spec.payload", "must not be empty");
  },
});

await createOperator({ name: "bench", controllers: [], webhooks: [webhook] }).run({
  kubeconfig: process.argv[2],
});
