import { expect, test } from "vitest";
import { launch } from "../cli/command.ts";

const CRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: cafes.example.com }
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Cafe, plural: cafes }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
`;

function lint(input: string) {
  const env = { NODE_OPTIONS: "--max-old-space-size=1024" };
  const { child, ended } = launch("crd lint - --json", { env });
  child.stdin.end(input);
  return ended;
}

// Of all texts, brackets take the most memory for their length.
const withBrackets = (count: number) => `${CRD}          example: [${"[[[[[[[[[[]]]]]]]]]],".repeat(count)}]`;

test("in a heap of 1 GB, a text just within the limit of memory is read", async () => {
  expect(await lint(withBrackets(37_000))).toMatchObject({ code: 0, stdout: "[]\n" });
});

test("in a heap of 1 GB, a text far past it is refused", async () => {
  const { code, stdout } = await lint(withBrackets(700_000));

  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject([{ line: 15, message: expect.stringContaining("MB of memory") }]);
});

test("findings past ten million characters are counted, and not listed", async () => {
  const untyped = Array.from({ length: 1000 }, (_, index) => `field${index}: {}`).join(", ");
  const nested = `{ ${"k".repeat(1000)}: { type: object, properties: `.repeat(20);
  const { code, stdout, stderr } = await lint(
    `${CRD}          properties: ${nested}{ ${untyped} }${"}}".repeat(20)}`,
  );

  const findings = JSON.parse(stdout);
  const message = `${1001 - findings.length} more findings are not listed.`;
  expect(findings.at(-1)).toMatchObject({ severity: "note", code: "too-many", message });
  expect([code, stderr]).toEqual([1, ""]);
});
