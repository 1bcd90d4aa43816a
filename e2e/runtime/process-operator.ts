// An operator whose one run lasts until standard input ends.
import { once } from "node:events";
import { createOperator, defineController } from "@trimtab/core";
import { Widget } from "./resources.ts";

const [mode, namespace] = process.argv.slice(2);
const inputEnded = once(process.stdin.resume(), "end");

const widgets = defineController(Widget, {
  async reconcile(_widget, ctx) {
    ctx.log.info("Working");
    ctx.requeueAfter({ hours: 1 });
    await inputEnded;
  },
});
const operator = createOperator({ name: "test", controllers: [widgets], namespaces: [namespace] });

if (mode === "run") await operator.run();

const handlers = () => process.listenerCount("SIGTERM") + process.listenerCount("SIGINT");
const before = handlers();
await operator.start();
await inputEnded;
process.exitCode = handlers() - before;
await operator.stop();
