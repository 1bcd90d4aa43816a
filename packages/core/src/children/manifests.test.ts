import { expect, test } from "vitest";
import { readManifests } from "./manifests.ts";

const TEXT = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  text: |\n    one\n    two\n";
const MANIFEST = {
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "a" },
  data: { text: "one\ntwo\n" },
};

test.each([
  ["a byte order mark and CRLF", `\uFEFF${TEXT.replaceAll("\n", "\r\n")}`],
  ["the empty documents of a chart", `---\n# Source: a.yaml\n---\n${TEXT}---\n`],
  ["a List", JSON.stringify({ apiVersion: "v1", kind: "List", items: [MANIFEST] })],
  [
    "a list as the API server gives it",
    JSON.stringify({
      apiVersion: "v1",
      kind: "ConfigMapList",
      metadata: { resourceVersion: "1" },
      items: [{ ...MANIFEST, apiVersion: undefined, kind: undefined }],
    }),
  ],
])("text with %s is read", async (_, text) => {
  expect(await readManifests(text)).toEqual([MANIFEST]);
});

test("an object whose kind only ends in List is left whole", async () => {
  const allowList = { apiVersion: "example.com/v1", kind: "AllowList", metadata: { name: "a" }, items: [{}] };
  expect(await readManifests([allowList])).toEqual([allowList]);
});

test("no manifests must be asked for, since empty text may be a failed render", async () => {
  for (const text of ["", "\n", "---\n# Source: a.yaml\n"])
    await expect(readManifests(text)).rejects.toThrow("The text has no manifests");
  for (const none of [[], "{ apiVersion: v1, kind: List, items: [] }", "kind: List\nitems:\n"])
    expect(await readManifests(none)).toEqual([]);
});

test.each([
  [`${TEXT}---\napiVersion: v1\nkind: Secret\n`, /^Manifest 2 \(Secret\) needs a metadata.name.* line 10\.$/],
  ["kind: List\nitems:\n  - kind: Secret\n", /^Manifest 1 needs an apiVersion.* line 3\.$/],
  [`${TEXT}ids: [1, 9007199254740993]\n`, /^The integer at line 9 is above 2\^53/],
])("an error names the line", async (text, message) => {
  await expect(readManifests(text)).rejects.toThrow(message);
});

test("a large integer is taken if it is a schema's bound, or loses no digit", async () => {
  const [read] = await readManifests(
    `${TEXT}spec: { maximum: 9223372036854775807, size: 10000000000000000 }`,
  );
  expect(read).toMatchObject({ spec: { maximum: 2 ** 63, size: 1e16 } });
});

test("an object with an integer that may have been rounded is refused, unless that is a schema's bound", async () => {
  const named = { apiVersion: "example.com/v1", kind: "Counter", metadata: { name: "a" } };
  const bounded = { ...named, spec: { maximum: 2 ** 63 } };
  expect(await readManifests([bounded])).toEqual([bounded]);
  await expect(readManifests([named, { ...named, spec: { ids: [1, 2 ** 60] } }])).rejects.toThrow(
    "spec.ids.1 of manifest 2 is above 2^53",
  );
});
