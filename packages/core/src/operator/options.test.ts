import { expect, test } from "vitest";
import { ConfigMap } from "../kinds/index.ts";
import { defineController, definitionOf } from "../definition/definition.ts";
import { Website } from "../definition/test/website.ts";
import type { Kind } from "../resource/kind.ts";
import { checkControllers, checkRunOptions, type RunOptions } from "./options.ts";

const controller = (options: object, kind: Kind = Website) =>
  definitionOf(defineController(kind, { reconcile() {}, ...options }));

test.each([
  [{ namespace: "shop" }, 'no option "namespace"'],
  [{ namespaces: "shop" }, 'such as ["shop"]'],
  [{ namespaces: [] }, "Leave it out"],
  [{ namespaces: [""] }, "one or more names"],
  [{ logLevel: "trace" }, "debug, info, warn, error"],
  [{ logger: { info() {} } }, "A logger needs the methods"],
  [{ drainTimeout: 30 }, "drainTimeout must be a duration"],
])("%o is refused", (options, message) => {
  expect(() => checkRunOptions(options as RunOptions)).toThrow(message);
});

test("options and controllers that can work are accepted", () => {
  expect(() =>
    checkRunOptions({ namespaces: ["shop"], logLevel: "debug", drainTimeout: { seconds: 0 } }),
  ).not.toThrow();
  const onWebsites = [
    controller({ finalizer: "a.io/b" }),
    controller({ name: "dns", condition: "DnsReady" }),
  ];
  const onConfigMaps = [
    controller({ finalizer: "a.io/b" }, ConfigMap),
    controller({ name: "other" }, ConfigMap),
  ];
  expect(() => checkControllers([...onWebsites, ...onConfigMaps])).not.toThrow();
});

test.each([
  [{ condition: "DnsReady" }, 'Two controllers are named "website"'],
  [{ name: "dns" }, "would both write the Ready condition"],
  [{ name: "dns", condition: "Stalled" }, "cannot report in Stalled"],
  [{ name: "dns", condition: "DnsReady", finalizer: "a.io/b" }, "share the finalizer"],
])("a second controller with %j is refused", (options, message) => {
  expect(() => checkControllers([controller({ finalizer: "a.io/b" }), controller(options)])).toThrow(message);
});
