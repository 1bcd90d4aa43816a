import { expect, test } from "vitest";
import { describeField } from "../assist/field.ts";
import { inline } from "../fix/edits.ts";
import { fixesFor } from "../fix/index.ts";
import { listedIn, readTolerantly, reviewFile } from "./index.ts";

const CRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sites.example.com
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Site, plural: sites }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [mode]
              properties:
                mode: { type: string, enum: [Fast, Safe] }
                tag: { type: string }
`;
const crds = readTolerantly(CRD).crds.map(({ value }) => value);
const SITE = "apiVersion: example.com/v1\nkind: Site\nmetadata:\n  name: a\nspec:\n  mode: Fast\n";
const review = (text: string, options = {}) =>
  reviewFile(readTolerantly(text), { file: "a.yaml", crds, ...options });
const found = (text: string, options = {}) =>
  review(text, options).map(({ finding }) => `${finding.line} ${finding.code}`);

test("integers above 2^53 are judged, and offered, by all their digits", () => {
  const withId = (id: string) => CRD.replace("tag: { type: string }", `id: { type: integer, ${id} }`);
  const odd = withId("enum: [9007199254740993]");
  const crds = readTolerantly(odd).crds.map(({ value }) => value);
  expect(found(`${SITE}  id: 9007199254740993\n`, { crds })).toEqual([]);
  expect(found(`${SITE}  id: 9007199254740992\n`, { crds })).toEqual(["7 enum"]);
  expect(found(odd, { committed: crds })).not.toContain("22 enum-tightened");
  expect(found(withId("enum: [9007199254740992]"), { committed: crds })).toContain("22 enum-tightened");
  expect(found(withId("enum: [9007199254740993], default: 9007199254740992"))).toContain("22 bad-default");

  const schema = crds[0].spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.id;
  expect(describeField({ schema, isRequired: false }).facts).toEqual(["enum: [9007199254740993]"]);
  expect(inline(schema.enum[0])).toBe("9007199254740993");
});

test("a broken document has one finding, and hides none of its neighbours'", () => {
  expect(found(`${SITE}  nope: 1\n---\n${SITE}  ta\n  [\n---\n${SITE}  nope: 1\n`)).toEqual([
    "15 yaml",
    "7 unknown-field",
    "24 unknown-field",
  ]);
});

test.each([
  "- a list\n",
  "jobs: [\n",
  "apiVersion: v1\nkind: Pod\nspec: [\n",
  "apiVersion: example.com/v1\nkind: Unrelated\n",
  `{{- if .Values.on }}\n${SITE}{{- end }}\n`,
  SITE.replace("Fast", "{{ .Values.mode }}"),
  SITE.replace("name: a", "name: a-{{ .Release.Name }}").replace("Fast", "${MODE}"),
  "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec:\n  conversion: { strategy: Webhook }\n",
])("nothing is said of %j", (text) => expect(found(text)).toEqual([]));

test("a patch may leave out what is required", () => {
  const text = SITE.replace("mode: Fast", "tga: a");
  expect(found(text)).toEqual(["6 unknown-field", "5 required"]);
  expect(found(text, { file: "prod/site-patch.yaml" })).toEqual(["6 unknown-field"]);
});

test("what a kustomization says of a file counts for more than its name", () => {
  const text = SITE.replace("mode: Fast", "$patch: merge\n  tag: null");
  expect(found(text, { isPatch: true })).toEqual([]);
  expect(found(SITE.replace("mode", "tag"), { file: "os-patch.yaml", isPatch: false })).toEqual([
    "5 required",
  ]);
  expect(found(CRD.replace("  scope: Namespaced\n", ""), { isPatch: true })).toEqual([]);
  const kustomization = `resources: [site.yaml]
patchesStrategicMerge: [old.yaml, "kind: Site\\nspec: {}"]
patches: [{ path: ../new.yaml }, { patch: "[]" }, null]`;
  expect(listedIn(readTolerantly(kustomization))).toEqual({
    patches: ["../new.yaml", "old.yaml"],
    resources: ["site.yaml"],
  });
});

test("of two copies of a CRD, a manifest is held to the one that knows its version and its fields", () => {
  const newer = readTolerantly(CRD.replace("tag: { type: string }", "size: { type: integer }")).crds[0].value;
  const later = readTolerantly(CRD.replace("name: v1", "name: v2")).crds[0].value;
  for (const copies of [
    [...crds, newer, later],
    [later, newer, ...crds],
  ]) {
    expect(found(`${SITE}  size: 1\n`, { crds: copies })).toEqual([]);
    expect(found(`${SITE}  size: big\n`, { crds: copies })).toEqual(["7 type"]);
    expect(found(`${SITE.replace("/v1", "/v2")}  a: 1\n  b: 1\n`, { crds: copies })).toHaveLength(2);
  }
});

test("a field that was removed since the commit is shown where it was, though a version came before it", () => {
  const first = "    - { name: v2, served: false, schema: { openAPIV3Schema: { type: object } } }\n";
  const text = CRD.replace(/ +tag: .*\n/, "").replace("    - name", `${first}    - name`);
  expect(review(text, { committed: crds }).map(({ finding }) => finding)).toContainEqual(
    expect.objectContaining({
      line: 21,
      severity: "warning",
      message: expect.stringMatching(/git HEAD.*tag/),
    }),
  );
  expect(found(CRD.replaceAll("sites", "places"), { committed: crds, crds: [] })).toEqual(["4 crd-removed"]);
});

const TAG = "tag: { type: string }";
test.each([
  [SITE.replace("mode:", "mdoe:"), "Change to mode"],
  [SITE.replace("Fast", "fast # why"), "Change to Fast"],
  [SITE.replace("Site", "Sitte"), "Change to Site"],
  [`${SITE}  tag: 1.10\n`, "Put it in quotes"],
  [`${SITE}  nonsense: 1\n`, "Remove nonsense"],
  [CRD.replace("name: sites", "name: site"), "Set name: sites.example.com"],
  [CRD.replace("  scope: Namespaced\n", ""), "Set scope: Namespaced"],
  [CRD.replace("storage: true", "storage: false"), "Set storage: true in v1"],
  [CRD.replace("              type: object\n", ""), "Set type: object"],
  [CRD.replace(TAG, "tag: { maxLength: 3 }"), "Set type: string"],
  [CRD.replace(TAG, "tag: { type: array }"), "Make it a list of strings"],
  [`${CRD}              additionalProperties: false\n`, "Remove additionalProperties"],
  [`${CRD}            status: { type: object }\n`, "Add the status subresource"],
  [
    CRD.replace(
      TAG,
      "tag: { type: array, items: { type: string, x-kubernetes-validations: [{ rule: self != '' }] } }",
    ),
    "Set maxItems: 100",
  ],
])("fix %#: the first that is offered leaves nothing wrong", (text, title) => {
  const faults = (text: string) => review(text).filter(({ finding }) => finding.severity !== "note");
  const { finding, object } = faults(text)[0]!;
  const fix = fixesFor(finding, object!, text)[0]!;
  expect(fix.title).toBe(title);
  const offset = ({ line, column }: { line: number; column: number }) =>
    text
      .split("\n")
      .slice(0, line - 1)
      .reduce((sum, it) => sum + it.length + 1, column - 1);
  expect(faults(text.slice(0, offset(fix.span)) + fix.text + text.slice(offset(fix.span.end)))).toEqual([]);
});

test.each(["nonsense: &x a", "&x nonsense: a", "nonsense: !!str &x a"])(
  "no fix removes the line %s, whose anchor an alias needs",
  (line) => {
    const text = `${SITE}  ${line}\n  tag: *x\n`;
    const { finding, object } = review(text).find(({ finding }) => finding.code === "unknown-field")!;
    expect(fixesFor(finding, object!, text).map(({ title }) => title)).not.toContain("Remove nonsense");
  },
);
