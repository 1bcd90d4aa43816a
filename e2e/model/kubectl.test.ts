import { buildModel } from "@trimtab/core/model";
import { ConfigMap, Deployment, PodDisruptionBudget, Service } from "@trimtab/core/kinds";
import { defineKind, type Kind } from "@trimtab/core";
import fc from "fast-check";
import { expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { objectsOf } from "./cases.ts";

type Body = { metadata: object };

const SEED = Number(process.env.SEED ?? 1);
const OBJECTS = 30;

async function kubectlPatch(input: string, patch: object, type = "strategic"): Promise<unknown[]> {
  const args = ["patch", "--local", "-f", "-", "-o", "json", "--type", type, "-p", JSON.stringify(patch)];
  const output = await plane.kubectl(args, { input });
  return output.split(/(?<=^\})\n(?=\{)/m).map((text) => JSON.parse(text));
}

function merge(kind: Kind, ...texts: string[]) {
  const layers = texts.map((yaml) => ({ name: "layer", yaml }));
  return buildModel({ kinds: [kind], namespace: undefined, layers }).objects[0]?.body;
}

// kubectl copies a value that it has nothing to merge with as it is, and leaves these for the server to drop.
function withoutLeftovers(value: unknown): unknown {
  const isLeftover = (inner: unknown) => inner === null || (typeof inner === "object" && "$patch" in inner);
  if (Array.isArray(value)) return value.filter((item) => !isLeftover(item)).map(withoutLeftovers);
  if (typeof value !== "object" || value === null) return value;
  const members = Object.entries(value).filter(
    ([name, inner]) => !name.startsWith("$") && !isLeftover(inner),
  );
  return Object.fromEntries(members.map(([name, inner]) => [name, withoutLeftovers(inner)]));
}

// One run of kubectl applies one patch to all the objects.
test.for([
  { kind: Deployment, patches: 40 },
  { kind: Service, patches: 15 },
  { kind: PodDisruptionBudget, patches: 5 },
])("$kind.kind merges as kubectl does, for $patches patches on 30 objects", async ({ kind, patches }) => {
  const sample = (isPatch: boolean, numRuns: number) =>
    fc.sample(objectsOf(isPatch)[`${kind.apiVersion}/${kind.kind}`]!, { seed: SEED, numRuns }) as Body[];
  const named = (body: Body) =>
    JSON.stringify({
      apiVersion: kind.apiVersion,
      kind: kind.kind,
      ...body,
      metadata: { ...body.metadata, name: "a" },
    });
  const objects = sample(false, OBJECTS).map(named);

  for (const patch of sample(true, patches)) {
    const expected = await kubectlPatch(objects.join("\n"), patch);
    expect(expected).toHaveLength(OBJECTS);
    for (const [index, object] of objects.entries()) {
      const description = `${object} with ${JSON.stringify(patch)}`;
      expect(merge(kind, object, named(patch)), description).toEqual(withoutLeftovers(expected[index]));
    }
  }
});

test("generated scalars and keys mean what they mean to kubectl", async () => {
  const Free = defineKind({ group: "example.com", version: "v1", kind: "Free" });
  const pieces = fc.array(fc.constantFrom(..."0011789._-+exXob:aF", "0x", "0o", "0b", "e-"), {
    minLength: 1,
    maxLength: 5,
  });
  const generated = fc.sample(pieces, { seed: SEED, numRuns: 3000 }).map((parts) => parts.join(""));
  const words =
    "y Y yes Yes YES yEs on On ON oN n N no No NO off Off OFF true True TRUE tRUE false ~ null Null NULL nULL";
  const scalars = [
    ...generated.filter((text) => !/^-$|:$/.test(text)),
    ...words.split(" "),
    ...[
      "0644",
      "0888",
      "1e999",
      ".5",
      "._5",
      ".5_5",
      ".1_",
      "0b-1",
      "1:30",
      "2024-01-31",
      "2024-01-31T10:00:00Z",
      "=",
      "<<",
      "inf",
    ],
    ...[
      "!!str 1",
      "!!int '1'",
      "!!float 1",
      "!!bool yes",
      "'yes'",
      '"\\u00e9\\n"',
      "|-\n      1",
      ">\n      a\n      b",
    ],
    ...[
      "{on: 1, 010: 2, 1.50: 3, 'no': 4}",
      "&m {a: 1, b: 1}",
      "{a: 2, <<: *m, b: 2}",
      "{<<: [{a: 3}, *m]}",
      "{'<<': 1}",
    ],
  ];
  const items = scalars.map((text) => `    - ${text}\n`).join("");
  const yaml = `apiVersion: example.com/v1\nkind: Free\nmetadata: { name: a }\nspec:\n  all:\n${items}`;
  const labelled = (body: unknown) =>
    (body as { spec: { all: unknown[] } }).spec.all.map(
      (value, index) => `${scalars[index]} is ${JSON.stringify(value, sorted)}`,
    );

  const [expected] = await kubectlPatch(yaml, {}, "merge");

  expect(labelled(merge(Free, yaml))).toEqual(labelled(expected));
});

function sorted(_name: string, value: unknown): unknown {
  return typeof value === "object" && value !== null
    ? Object.fromEntries(Object.entries(value).sort())
    : value;
}

test("a text saved on Windows means what it means to kubectl", async () => {
  const yaml =
    "\uFEFFapiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  a: |\n    é\n    b\n".replaceAll(
      "\n",
      "\r\n",
    );

  expect([merge(ConfigMap, yaml)]).toEqual(await kubectlPatch(yaml, {}));
});
