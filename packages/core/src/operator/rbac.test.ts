import { expect, test } from "vitest";
import { ConfigMap, Deployment, Node, Pod, Secret, Service } from "../kinds/index.ts";
import { anyKind } from "../definition/any-kind.ts";
import { defineController } from "../definition/definition.ts";
import { optional } from "../definition/optional.ts";
import { Website } from "../definition/test/website.ts";
import { watch } from "../definition/watch.ts";
import type { Kind } from "../resource/kind.ts";
import { createOperator } from "./operator.ts";
import type { OperatorOptions } from "./options.ts";
import { rbacOf } from "./rbac.ts";
import type { Rule } from "./rule.ts";

const controller = (options: object = {}, kind: Kind = Website) =>
  defineController(kind, { reconcile() {}, ...options });

// A line for each rule, and one for each binding.
function granted(options: Omit<OperatorOptions, "name">, bind?: string[]): string[] {
  const operator = createOperator({ name: "a", ...options });
  const account = { name: "a", namespace: "home" };
  return rbacOf(operator["~options"], operator.resources, { account, bind }).flatMap((object) => {
    const where = `${object.metadata?.namespace ?? "*"}/${object.metadata?.name}`;
    if (!("rules" in object)) return `${where} bound`;
    return (object.rules ?? []).map(({ resources = [], resourceNames = [], verbs = [] }) =>
      [where, ...resources, ...resourceNames, verbs.join()].join(" "),
    );
  });
}

test("a controller with no children and no finalizer cannot change its objects", () => {
  expect(granted({ controllers: [controller()] })).toEqual([
    "*/a events get,create,patch",
    "*/a websites get,list,watch",
    "*/a websites/status patch",
    "*/a bound",
  ]);
  expect(granted({ controllers: [controller({ finalize() {} })] })).toContain(
    "*/a websites get,list,watch,patch",
  );
});

test("each list of kinds gives its verbs, merged, in whatever order they are declared", () => {
  const controllers = [
    controller({
      owns: [optional(Deployment)],
      reads: [Secret, ConfigMap],
      watches: [watch(Service, { map: () => [] })],
    }),
    controller({ name: "other", condition: "OtherReady", writes: [Secret] }),
  ];
  expect(granted({ controllers })).toEqual([
    "*/a configmaps get,list,watch",
    "*/a secrets get,list,watch,patch",
    "*/a services list,watch",
    "*/a deployments get,list,watch,create,patch,delete",
    "*/a events get,create,patch",
    "*/a websites get,list,watch,patch",
    "*/a websites/finalizers update",
    "*/a websites/status patch",
    "*/a bound",
  ]);
  expect(granted({ controllers: controllers.toReversed() })).toEqual(granted({ controllers }));
});

test("each way to another cluster gives only its own rule, and anyKind gives none unless a rule names it", () => {
  const owner = granted({ controllers: [controller({ owns: [anyKind] })] });
  const added = (options: object, rules: Rule[] = []) =>
    granted({ controllers: [controller(options)], rules }).filter((line) => !owner.includes(line));
  expect(owner.filter((line) => !/websites|events|bound/.test(line))).toEqual([]);
  expect(added({ clusters: "secret" })).toEqual(["*/a secrets get,list,watch,patch"]);
  expect(added({ clusters: "serviceAccount" })).toEqual([
    "*/a namespaces get",
    "*/a serviceaccounts impersonate",
  ]);
  expect(added({ owns: [anyKind] }, [{ kind: anyKind, verbs: ["get"] }])).toEqual(["*/a * get"]);
});

test("a namespaced operator has a ClusterRole only for cluster-scoped kinds", () => {
  const lines = granted({
    controllers: [controller({ reads: [Node] })],
    namespaces: ["y", "x", "y"],
    installCrds: true,
  });
  expect(lines.filter((line) => line.startsWith("*") || line.endsWith("bound"))).toEqual([
    "*/a nodes get,list,watch",
    "*/a customresourcedefinitions websites.example.com create,patch",
    "*/a bound",
    "x/a bound",
    "y/a bound",
  ]);
});

test("the role of an operator that follows namespaces is bound only where it is asked to be", () => {
  const rules = [{ kind: Pod, subresource: "log", verbs: ["get"] }];
  expect(granted({ controllers: [], rules, namespaces: { labels: { a: "b" } } }, ["x"])).toEqual([
    "*/a namespaces list,watch",
    "*/a bound",
    "*/a-namespaced pods/log get",
    "x/a-namespaced bound",
  ]);
});

test("the Events of cluster-scoped objects need only the default namespace", () => {
  const lines = granted({ controllers: [controller({}, Node)] });
  expect(lines.filter((line) => line.includes("events"))).toEqual(["default/a events get,create,patch"]);
});

test.each([
  [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }, "needs a kind"],
  [{ kind: Pod, verbs: [] }, "one or more verbs"],
  [{ kind: Pod, verbs: ["get"], names: [] }, "Leave it out to mean all"],
  [{ kind: Pod, verbs: ["get"], name: "a" }, 'no option "name"'],
  [{ kind: Node, verbs: ["get"], namespaces: ["a"] }, "Node is cluster-scoped"],
])("rule %# is refused", (rule, message) => {
  expect(() => granted({ controllers: [], rules: [rule as Rule] })).toThrow(message);
});

test("a plugin that asks for explanations adds the reads below the workloads that are owned, where the operator works", () => {
  const added = (options: object): string[] => {
    const base = { controllers: [controller(options)], namespaces: ["shop"] };
    const without = granted({ ...base, plugins: [{ name: "a", start() {} }] });
    return granted({ ...base, plugins: [{ name: "a", "~explains": true, start() {} }] }).filter(
      (line) => !without.includes(line),
    );
  };
  expect(added({ owns: [ConfigMap], reads: [Deployment] })).toEqual([]);
  expect(added({ owns: [Deployment] })).toEqual([
    "shop/a persistentvolumeclaims get",
    "shop/a pods list",
    "shop/a replicasets list",
    "shop/a events get,list,create,patch",
  ]);
  expect(added({ owns: [anyKind] })).toEqual(added({ owns: [Deployment] }));
});
