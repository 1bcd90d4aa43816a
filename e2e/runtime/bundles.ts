// A controller that applies the manifests in a Widget's text, and what its tests share.
import { anyKind, defineController } from "@trimtab/core";
import { waitFor } from "@trimtab/testing";
import { Widget } from "./resources.ts";
import { condition } from "./stage.ts";

export const INVENTORY = "widget.test.trimtab.dev/inventory";

/** Each of the Widget's `names` is a cluster: `secret/NAME` or `serviceaccount/NAME`. With none, it is the operator's. */
export function bundler(options = {}, policy = undefined) {
  return defineController(Widget, {
    owns: [anyKind],
    async reconcile({ spec }, ctx) {
      for (const name of spec.names ?? [undefined]) {
        const target = name ? await ctx.cluster(choiceOf(name)) : ctx;
        await target.applyAll(spec.text === "" ? [] : spec.text, policy);
        await target.prune();
      }
    },
    ...options,
  });
}

export function choiceOf(name) {
  const [way, named] = name.split("/");
  return way === "secret" ? { secret: named } : { serviceAccount: named };
}

export const yaml = (...manifests) => manifests.map((each) => JSON.stringify(each)).join("\n---\n");

export const manifest = ({ apiVersion, kind }, name, rest = {}) => ({
  apiVersion,
  kind,
  ...rest,
  metadata: { name, ...rest.metadata },
});

export const configMap = (name, text = "one", metadata = {}) =>
  manifest({ apiVersion: "v1", kind: "ConfigMap" }, name, { metadata, data: { text } });

export const inventoryOf = (object) => JSON.parse(object.metadata.annotations?.[INVENTORY] ?? "[]");

/** Waits until the watches of a resource that are open through a proxy are so many. */
export const watches = (proxy, resource, count) =>
  waitFor(
    () =>
      proxy.requests.filter(
        (it) => it.verb === "watch" && it.open && (resource === undefined || it.resource === resource),
      ).length === count,
    { description: `${count} watches of ${resource ?? "anything"}` },
  );

/** Waits for a reason, whatever the generation, and gives its message. */
export const says = async (s, name, reason) =>
  condition(await s.until(Widget, name, (it) => condition(it)?.reason === reason)).message;
