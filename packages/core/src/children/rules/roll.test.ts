import { expect, test } from "vitest";
import { configOf, digestOf } from "./roll.ts";

const stored = (uid, data) => ({ apiVersion: "v1", kind: "Secret", metadata: { uid }, data });
const digest = (kind, object, keys?) => digestOf([{ kind, name: "a", keys, object }]);

test("every way that a pod uses configuration is found, in a CronJob too", () => {
  const pod = {
    volumes: [
      { configMap: { name: "volume", items: [{ key: "a" }] } },
      { secret: { secretName: "volume" } },
      { projected: { sources: [{ configMap: { name: "projected" } }, { secret: { name: "projected" } }] } },
      { emptyDir: {} },
    ],
    initContainers: [{ envFrom: [{ configMapRef: { name: "all" } }, { secretRef: { name: "all" } }] }],
    containers: [
      { env: [{ value: "" }, { valueFrom: { configMapKeyRef: { name: "one", key: "b" } } }] },
      { env: [{ valueFrom: { secretKeyRef: { name: "one", key: "c" } } }, { valueFrom: { fieldRef: {} } }] },
    ],
  };
  const { path, uses } = configOf({ spec: { jobTemplate: { spec: { template: { spec: pod } } } } });
  expect(path.join(" ")).toBe("spec jobTemplate spec template metadata annotations trimtab.dev/config");
  expect(uses.map(({ kind, name, keys }) => `${kind} ${name} ${keys ?? "*"}`)).toEqual([
    "ConfigMap volume a",
    "Secret volume *",
    "ConfigMap projected *",
    "Secret projected *",
    "ConfigMap all *",
    "Secret all *",
    "ConfigMap one b",
    "Secret one c",
  ]);
});

test("a Secret's digest cannot be made without its uid, and a ConfigMap's depends on its content alone", () => {
  expect(digest("Secret", stored("1", { a: "x" }))).not.toBe(digest("Secret", stored("2", { a: "x" })));
  expect(digest("ConfigMap", stored("1", { a: "x", b: "y" }))).toBe(
    digest("ConfigMap", stored("2", { b: "y", a: "x" })),
  );
});

test("the digest keeps its stored format, or an upgrade would restart every workload", () => {
  expect(digest("Secret", stored("1", { a: "eA==", b: "eQ==" }), ["a"])).toMatchInlineSnapshot(
    `"QPM6biGmWERl63smArBV_v"`,
  );
});
