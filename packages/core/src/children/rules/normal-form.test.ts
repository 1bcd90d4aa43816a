import fc from "fast-check";
import { expect, test } from "vitest";
import { CronJob, Pod } from "../../kinds/index.ts";
import { normalize } from "./normal-form.ts";
import { Website } from "../../definition/test/website.ts";

function normalEnv(env, kind = Pod) {
  const body = { spec: { containers: [{ env }] } };
  normalize(kind, body);
  return body.spec.containers[0].env;
}

/** As the kubelet does it: in order, and a reference to what is not set stays as it is. */
function environmentOf(env) {
  const values = {};
  for (const { name, value } of env)
    values[name] = value.replace(/\$\$|\$\((\w)\)/g, (text, other) =>
      other ? (values[other] ?? text) : "$",
    );
  return values;
}

test("a container has the same environment without the duplicates", () => {
  const name = fc.constantFrom("A", "B", "C");
  const value = fc.array(fc.constantFrom("x", "$(A)", "$(B)", "$(C)", "$$(A)"), { maxLength: 3 });
  const variable = fc.record({ name, value: value.map((parts) => parts.join("")) });
  fc.assert(
    fc.property(fc.array(variable, { maxLength: 6 }), (rest) => {
      const env = [..."ABC"].map((it) => ({ name: it, value: it.toLowerCase() })).concat(rest);
      const normal = normalEnv(env);
      expect(normal).toHaveLength(3);
      expect(environmentOf(normal)).toEqual(environmentOf(env));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("an overridden valueFrom is dropped, unless something refers to it", () => {
  const first = { name: "A", valueFrom: { fieldRef: { fieldPath: "spec.nodeName" } } };
  expect(normalEnv([first, { name: "A", value: "1" }])).toEqual([{ name: "A", value: "1" }]);
  expect(() => normalEnv([first, { name: "A", value: "$(A)1" }])).toThrow(/A is set twice.*another name/);
});

test("references that would multiply are refused quickly", () => {
  const env = Array.from({ length: 64 }, () => ({ name: "A", value: "$(A)$(A)" }));
  expect(() => normalEnv([{ name: "A", value: "x" }, ...env])).toThrow(/longer than/);
});

test("a CronJob's init containers are covered, and a custom resource is left as it is", () => {
  const env = ["1", "2"].map((value) => ({ name: "A", value }));
  const pod = { initContainers: [{ env }] };
  normalize(CronJob, { spec: { jobTemplate: { spec: { template: { spec: pod } } } } });
  expect(pod.initContainers[0].env).toEqual([env[1]]);
  expect(normalEnv(env, Website)).toEqual(env);
});
