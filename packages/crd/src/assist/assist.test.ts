import { expect, test } from "vitest";
import { crdsIn, readObjects } from "../input/index.ts";
import { completionsAt, cursorAt, definitionPathOf, describeField, fieldAt } from "./index.ts";

const crds = crdsIn(
  readObjects(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: sites.example.com }
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Site, plural: sites }
  versions:
    - name: v1
      served: true
      schema:
        openAPIV3Schema:
          properties:
            spec:
              type: object
              required: [mode]
              properties:
                mode: { type: string, enum: [Fast, "on", "a, b"], description: How it runs. }
                ports:
                  type: array
                  items:
                    type: object
                    properties: { open: { type: boolean }, tls: { type: object, properties: { key: { type: string } } } }
`),
).map(({ value }) => value);
const HEAD = "apiVersion: example.com/v1\nkind: Site\n";

function at(text: string) {
  const above = text.slice(0, text.indexOf("¦")).split("\n");
  return cursorAt(text.replace("¦", ""), { line: above.length, column: above.at(-1)!.length + 1 });
}
const offers = (text: string) => (at(text) ? completionsAt(at(text)!, crds).map(({ text }) => text) : []);

test.each([
  ["spec:\n  ¦", ["mode: ", "ports:\n  - "]],
  ["spec:\n  po¦\n  mode: Fast", ["ports:\n  - "]],
  ["spec:\n  mo¦de: Fast", ["mode", "ports"]],
  ["spec:\n  mode: ¦ # why", ["Fast", '"on"', '"a, b"']],
  ['spec:\n  mode: "F¦', ["Fast", '"on"', '"a, b"']],
  ["spec:\n  ports:\n  - open: true\n  - ¦", ["open: ", "tls:\n    "]],
  ["spec:\n  ports:\n    - open: true\n      ¦", ["tls:\n  "]],
  ["spec:\n  ports:\n    ¦", ["- open: ", "- tls:\n    "]],
  ["spec:\n  ports:\n  - open: true\n  ¦", ["mode: "]],
  ["spec: { ports: [{ open: true }, { tls: { ¦", ["key: "]],
  ["spec: { ports: [{ open: ¦ }] }", ["true", "false"]],
  ['metadata: { name: "a\nspec: &a\n  ports: [\n  ¦', ["mode: "]],
  ["spec:\n  mode: |\n    ¦", []],
  ["spec:\n  # ¦", []],
  ["spec:\n  constructor:\n    ¦", []],
  ["---\napiVersion: v1\nkind: Pod\nspec:\n  ¦", []],
  ["---\nkind: Pod\napiVersion: ¦", []],
  ["---\nkind: ¦\napiVersion: example.com/v1", ["Site"]],
  ["---\napiVersion: ex¦", ["example.com/v1"]],
  ["---\n¦", [`${HEAD}metadata:\n  name: `]],
  [
    "---\nkind: List\nitems:\n- apiVersion: example.com/v1\n  kind: Site\n  spec:\n    mode: a\n    ¦",
    ["ports:\n  - "],
  ],
])("in %j it offers %j", (text, expected) => {
  expect(offers(HEAD + text)).toEqual(expected);
  expect(offers(`\uFEFF${HEAD}${text}`.replaceAll("\n", "\r\n"))).toEqual(expected);
});

test("a field is described, and found in its CRD", () => {
  const field = fieldAt(at(`${HEAD}spec:\n  "mo¦de": Fast\n  broken`)!, crds)!;
  expect(describeField(field)).toEqual({
    type: "string, required",
    text: "How it runs.",
    facts: ['enum: ["Fast","on","a, b"]'],
  });
  expect(definitionPathOf(field.crd, "v1", ["spec", "ports", 3, "nope"]).slice(5).join(".")).toBe(
    "properties.spec.properties.ports.items",
  );
});
