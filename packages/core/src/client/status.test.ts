import { expect, test } from "vitest";
import { z } from "zod";
import { Secret } from "../kinds/index.ts";
import { k8s } from "../resource/k8s.ts";
import { defineResource } from "../resource/resource.ts";
import { statusError } from "./advice.ts";
import type { ApiRequest } from "./request.ts";
import { readStatus, type Refusal } from "./status.ts";

const request: ApiRequest = { verb: "create", kind: Secret, namespace: "n", name: "a" };
const errorFor = (refusal: Refusal, body?: unknown) =>
  statusError(request, readStatus({ ...request, body }, refusal));

test("a proxy's page is cut short and made printable, and loses the token that it quotes", () => {
  const body = `<p>\u001b[2JBearer the-token\n${"x".repeat(100_000)}`;
  const error = errorFor({ code: 502, body, authorization: "Bearer the-token" });
  expect(error).toMatchObject({ reason: "BadGateway", transient: true });
  expect(error.message).toContain("<p>\\u001b[2JBearer [redacted] xxx");
  expect(error.message.length).toBeLessThan(300);
});

test("a Secret's values are hidden in both encodings, and never change the reason", () => {
  const body = { reason: "AlreadyExists", message: `denied: hunter2 ${btoa("hunter2")}` };
  const error = errorFor({ code: 409, body }, { data: { a: btoa("hunter2") }, stringData: { b: "Exists" } });
  expect(error.message).toContain("denied: [redacted] [redacted]");
  expect(error.reason).toBe("AlreadyExists");
});

test.each([
  ["a<b>&c", String.raw`a\u003cb\u003e\u0026c`],
  ['q"\x07\x7f\xa0é\u{e0001}', String.raw`q\"\a\x7f\u00a0é\U000e0001`],
  ["abc", "abc"],
  ["first, and more", "first, and more"],
])("the value %j is hidden where Go quotes it as %s", (value, quoted) => {
  const body = { message: `Invalid value: "${quoted}": no` };
  const error = errorFor(
    { code: 422, body },
    { data: { a: btoa("first"), b: Buffer.from(value).toString("base64") } },
  );
  expect(error.message).toContain('Invalid value: "[redacted]": no');
});

test.each([
  [{ spec: { password: "hunter2", user: "alice" } }],
  [[{ op: "replace", path: "/spec", value: { password: "hunter2", user: "alice" } }]],
])("a resource's sensitive field is hidden, and its other fields are not: %j", (body) => {
  const spec = z.object({ password: z.string().check(k8s.sensitive()), user: z.string() });
  const kind = defineResource({ group: "example.com", version: "v1", kind: "Login", spec });
  const refusal = { code: 422, body: { message: "alice may not use hunter2" } };
  expect(readStatus({ ...request, kind, body }, refusal).message).toBe("alice may not use [redacted]");
});

test("Retry-After may be seconds or a date, and nonsense is ignored", () => {
  const delay = (retryAfter?: string, body = {}) => errorFor({ code: 429, body, retryAfter }).retryAfter;
  expect(delay("2")).toBe(2000);
  expect(delay("Thu, 01 Jan 2015 00:00:00 GMT")).toBe(0);
  expect(delay("soon")).toBeUndefined();
  expect(delay(undefined, { details: { retryAfterSeconds: 3 } })).toBe(3000);
});
