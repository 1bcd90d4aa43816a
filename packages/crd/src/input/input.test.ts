import { describe, expect, test } from "vitest";
import { crdsIn, InputError, LARGEST_INPUT_BYTES, readObjects } from "./index.ts";

const CRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cafes.example.com
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Cafe, plural: cafes }
  versions:
    - name: v1
      served: yes
      schema:
        openAPIV3Schema:
          description: Café 😀
          maximum: 9223372036854775807
`;
const SCHEMA = ["spec", "versions", 0, "schema", "openAPIV3Schema"];
const PADDING = `# ${"-".repeat(20_000)}\n`;

const valuesOf = (content: string | Uint8Array) => readObjects(content).map(({ value }) => value);
const utf16 = (text: string) => Buffer.from(text, "utf16le");

function refusal(content: string | Uint8Array): string {
  try {
    crdsIn(readObjects(content));
  } catch (error) {
    if (error instanceof InputError) return `${error.line}:${error.column} ${error.message}`;
    throw error;
  }
  throw new Error("It was accepted");
}

describe.each([
  ["short", ""],
  ["long", PADDING],
])("in a %s file", (_length, padding) => {
  test.each([
    ["UTF-8", (text: string) => Buffer.from(text)],
    ["UTF-8 with a mark and CRLF", (text: string) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`)],
    ["UTF-16 from PowerShell", (text: string) => utf16(`\uFEFF${text.replaceAll("\n", "\r\n")}`)],
    ["big-endian UTF-16", (text: string) => utf16(`\uFEFF${text}`).swap16()],
  ])("values and places are the same in %s", (_name, save) => {
    const [crd] = crdsIn(readObjects(save(CRD + padding)));

    const schema = { openAPIV3Schema: { description: "Café 😀", maximum: 2 ** 63 } };
    expect(crd?.value.spec.versions).toEqual([{ name: "v1", served: true, schema }]);
    const end = { line: 14, column: 31 };
    expect(crd?.locate([...SCHEMA, "description"])).toEqual({ line: 14, column: 24, end });
  });

  test.each([
    ["UTF-16", utf16],
    ["big-endian UTF-16", (text: string) => utf16(text).swap16()],
  ])("%s with no mark is refused", (_name, save) => {
    expect(refusal(save(CRD + padding))).toMatch(/It is not valid UTF-8. Save it as UTF-8$/);
    expect(refusal(save(`a: 1\n${padding}`))).toMatch(/^1:\d .*no byte order mark. Save it as UTF-8$/);
  });

  test("a key, a map and a missing field are shown by the nearest key", () => {
    const [crd] = readObjects(CRD + padding);
    const places = [
      crd?.locate(["spec", "scope"], true),
      crd?.locate(["spec", "names"]),
      crd?.locate(["spec", "versions", 0, "storage"]),
      crd?.locate([]),
    ];
    const shown = places.map((at) => `${at?.line}:${at?.column}-${at?.end.column}`);
    expect(shown).toEqual(["7:3-8", "8:3-8", "10:7-11", "1:1-11"]);
  });

  test("empty documents are passed over, anchors are filled in, and a List stands for its items", () => {
    const text = "---\n# none\n---\na: &x [1]\nb: *x\n---\nkind: List\nitems:\n- kind: A\n- kind: B\n---\n";
    expect(valuesOf(text + padding)).toEqual([{ a: [1], b: [1] }, { kind: "A" }, { kind: "B" }]);
    expect(readObjects(text + padding)[2]?.locate(["kind"])).toMatchObject({ line: 10, column: 9 });
  });

  test.each([
    ["a tab", "a:\n\tb: 1", /^2:1 .*Tabs.*Use spaces/],
    ["a repeated key", "a:\n  b: 1\n  b: 2", /^3:3 The key "b" is also on line 2/],
    ["a Helm value", "a:\n  name: {{ .Release.Name }}", /^2:9 .*helm template/],
    ["a Helm value within text", 'a: 1\nb: {{ include "x" . }}-db\nc: 1', /^2:4 .*helm template/],
    ["a Helm condition", `{{- if .Values.crds }}\n${CRD}{{- end }}`, /^1:1 .*helm template/],
    ["a Helm block", 'labels:\n  a: b\n  {{- include "x" . | nindent 2 }}\nc: 1', /^3:3 .*helm template/],
    ["a slip far from an alert's template", "a: |\n  {{ $value }}\nb: 1\nc: 1\nc: 2", /^5:1 The key "c"/],
    ["maps in a row that are no JSON", "{a: 1}\n{a: 2}", /^2:1 .*--- between objects/],
    ["a Markdown fence", "```yaml\na: 1\n```", /^1:1 .*fences/],
    ["a comment in JSON", '// Ours\n{\n  "a": 1\n}', /^1:1 .*JSON has none/],
    ["a list of objects", "- kind: A", /^1:1 Expected an object, not a list/],
    ["an item that is no object", "kind: List\nitems: [a]", /^2:9 Expected an object, not a string/],
    ["a v1beta1 CRD", `a: 1\n---\n${CRD.replace("/v1", "/v1beta1")}`, /^3:13 This is a v1beta1 CRD/],
    ["a CRD with no group", CRD.replace("group", "grope"), /^5:1 The CRD's spec needs the field group/],
    ["a name that is a boolean", CRD.replace("Cafe,", "No,"), /^8:18 .*names.kind must be a string.*quotes/],
    [
      "required as a flag",
      `${CRD}          required: true`,
      /^16:21 .*required must be a list, not a boolean/,
    ],
    ["nesting", `a: ${"[".repeat(101)}${"]".repeat(101)}`, /^1:\d+ .*100 deep/],
  ])("%s is refused with its place and cause", (_name, text, expected) => {
    expect(refusal(`${text}\n${padding}`)).toMatch(expected);
  });
});

test("JSON is read, however it is indented", () => {
  const [value] = valuesOf(CRD);
  for (const indent of ["", "  ", "\t"])
    expect(valuesOf(JSON.stringify(value, null, indent))).toEqual([value]);
});

test.each([0, 20_000])("JSON may hold objects in a row, and characters that YAML cannot: %i", (length) => {
  const first = { a: `}{"\\\u007F\u009B${"x".repeat(length)}` };
  const text = `${JSON.stringify(first, null, 2)}\n{"b": 1} {"c": {}}{"d": 2}\n`;

  expect(valuesOf(JSON.stringify(first))).toEqual([first]);
  expect(valuesOf(text)).toEqual([first, { b: 1 }, { c: {} }, { d: 2 }]);
  expect(readObjects(text)[3]?.locate(["d"])).toMatchObject({ line: 4, column: 25 });
  expect(refusal(`${text}{"e": 1, "e": 2}`)).toMatch(/^5:10 The key "e"/);
  expect(refusal(`${text}{"e": `)).toContain("U+007F");
});

test("the items of the API's own lists get their kind, and a kind may itself end in List", () => {
  const list = "{apiVersion: v1, kind: PodList, items: [{a: 1}]}\n---\n{kind: AllowList, spec: {}}";
  expect(valuesOf(list)).toEqual([
    { apiVersion: "v1", kind: "Pod", a: 1 },
    { kind: "AllowList", spec: {} },
  ]);
});

test("the null fields that controller-gen and kubectl print are left out of a CRD", () => {
  const [crd] = crdsIn(readObjects(`kind: Namespace\n---\n${CRD}status:\n  storedVersions: null\n`));
  expect(crd?.value.status).toEqual({});
});

test("what is no UTF-8, or passes a limit, is refused", () => {
  const laughs = Array.from({ length: 9 }, (_, n) => `l${n + 1}: &l${n + 1} [${`*l${n},`.repeat(9)}]`);
  expect(refusal(Buffer.from("a: 1\nb: café", "latin1"))).toMatch(/^2:7 It is not valid UTF-8/);
  expect(refusal(Uint8Array.of(0xff, 0xfe, 0, 0, 97, 0, 0, 0))).toContain("UTF-32");
  expect(refusal(new Uint8Array(LARGEST_INPUT_BYTES + 1))).toContain("limit of 16 MiB");
  expect(refusal("---\n".repeat(50_001))).toMatch(/^50001:1 .*limit of 50000 documents/);
  expect(refusal("{}\n".repeat(50_001))).toMatch(/^50001:1 .*limit of 50000 documents/);
  expect(refusal(["l0: &l0 x", ...laughs].join("\n"))).toMatch(/^7:\d+ .*limit of 500000 values/);
});
