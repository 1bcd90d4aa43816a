import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import type { KubeObject } from "../../resource/kind.ts";
import { foldStringData, hashOf, isApplied } from "./applied.ts";

const secret = (data: Record<string, string>) => ({ apiVersion: "v1", kind: "Secret", metadata: {}, data });

function applied(declared: object, live: object, fieldsV1: object, manager = "us"): boolean {
  const managedFields = [{ manager, operation: "Apply", fieldsV1 }];
  return isApplied(
    { metadata: { name: "a" }, ...declared },
    { metadata: { managedFields }, ...live } as KubeObject,
    "us",
  );
}

test("the hash is the start of the SHA-256 of the JSON with sorted members", () => {
  const digest = createHash("sha256").update('{"data":{"a":"é","b":[2,1]},"kind":"X"}').digest("base64url");
  const body = { kind: "X", data: { b: [2, 1], a: "é" } };
  expect(hashOf(body)).toBe(digest.slice(0, 22));
});

test("a Secret's hash tells of its keys and not of its values, which are compared directly", () => {
  expect(hashOf(secret({ a: "MQ==" }))).toBe(hashOf(secret({ a: "Mg==" })));
  expect(hashOf(secret({ a: "MQ==" }))).not.toBe(hashOf(secret({ b: "MQ==" })));
  const isSame = (value: string) =>
    applied(secret({ a: value }), { data: { a: "MQ==" } }, { "f:data": { "f:a": {} } });
  expect(["MQ==", "Mg==", ""].map(isSame)).toEqual([true, false, false]);
});

test("stringData is folded into data, and wins as it does on the server", () => {
  const body = { ...secret({ a: "MQ==", b: "MQ==" }), stringData: { b: "2" } };
  foldStringData(body);
  expect(body).toEqual(secret({ a: "MQ==", b: "Mg==" }));
});

const [a, b, injected] = ["A", "B", "C"].map((name) => ({ name, value: "1" }));
const item = { ".": {}, "f:name": {}, "f:value": {} };
const env = { 'k:{"name":"A"}': item, 'k:{"name":"B"}': item };
const declared = { spec: { cpu: "1000m", env: [a, b] } };
const ours = { "f:cpu": {}, "f:env": env };

test.each([
  ["respelt and defaulted", true, { cpu: "1", policy: "Always" }, ours],
  ["added to by others", true, { env: [injected, a, injected, b] }, ours],
  ["reordered", false, { env: [b, a] }, ours],
  ["short of an item", false, { env: [a] }, { ...ours, "f:env": { 'k:{"name":"A"}': item } }],
  ["edited in a field", false, { cpu: "2" }, { "f:env": env }],
  [
    "edited in an item",
    false,
    {},
    { ...ours, "f:env": { ...env, 'k:{"name":"B"}': { ".": {}, "f:name": {} } } },
  ],
])("a child that was %s counts as applied: %s", (_, expected, spec, fields) => {
  expect(applied(declared, { spec: { ...declared.spec, ...spec } }, { "f:spec": fields })).toBe(expected);
});

test("a new body, or one that somebody else applied, is not applied", () => {
  const metadata = { annotations: { "trimtab.dev/applied": "new" } };
  expect(applied({ ...declared, metadata }, declared, { "f:spec": ours })).toBe(false);
  expect(applied(declared, declared, { "f:spec": ours }, "them")).toBe(false);
});
