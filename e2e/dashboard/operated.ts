import { defineController } from "@trimtab/core";
import { findGateways } from "@trimtab/protocol/node";
import { gateway } from "trimtab/gateway";
import { Part, Widget } from "../runtime/resources.ts";
import { stage } from "../runtime/stage.ts";

export const widgets = defineController(Widget, {
  owns: [Part],
  async reconcile({ metadata: { name }, spec }, ctx) {
    ctx.log.info(`Saw ${spec.text}`);
    if (spec.text.startsWith("throw")) throw new Error(spec.text);
    if (spec.text === "part") await ctx.apply(Part, { metadata: { name: `${name}-part` }, spec: {} });
  },
});

/** The address of the one gateway that runs. */
export async function local() {
  const [{ url, token }] = await findGateways();
  return { url, token, at: (view = "", origin = url) => `${origin}/#token=${token}&view=${view}` };
}

/** An operator of Widgets, with a gateway, which has run one for each name. */
export async function operated(names: string[], { webhooks = [], ...options } = {}, controllers = [widgets]) {
  const s = await stage();
  const listener = { name: "test", start: (host) => void host.subscribe((event) => s.events.push(event)) };
  const operator = await s.start(controllers, {
    webhooks,
    plugins: [gateway({ port: 0, ...options }), listener],
  });
  const add = async (name: string, text = "one") => {
    await s.widget(name, { text });
    return (await s.ended(name, 1)).run.id;
  };
  for (const name of names) await add(name);
  return { s, operator, add, ...(await local()) };
}
