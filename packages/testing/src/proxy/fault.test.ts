import { expect, test } from "vitest";
import { type Fault, type Match, matches, Rule } from "./fault.ts";
import type { ProxiedRequest } from "./request.ts";

const patch = { verb: "patch", resource: "pods", name: "a", metadataOnly: false } as ProxiedRequest;

test.each<[Match, boolean]>([
  [{}, true],
  [{ verb: ["create", "patch"], name: "a" }, true],
  [{ verb: "patch", name: "b" }, false],
  [{ subresource: "" }, true],
  [{ subresource: "status" }, false],
  [{ metadataOnly: false }, true],
  [({ name }) => name === "a", true],
])("%o matches a patch of a Pod: %s", (match, expected) => {
  expect(matches(match, patch)).toBe(expected);
});

test.each([
  [{}, "give one of before, lag"],
  [{ stauts: 500 }, '"stauts" is not one of'],
  [{ status: 500, match: { kind: "Pod" } }, '"kind" is not one of verb'],
  [{ status: 500, reset: true }, "reset and status exclude each other"],
  [{ hold: true }, 'hold must be "requests"'],
  [{ status: 42 }, "from 200 to 599"],
  [{ status: 500, times: 0 }, "1 or more"],
  [{ lag: 100 }, "lag must be a duration"],
])("the fault %o is refused", (fault, message) => {
  expect(() => new Rule(fault as Fault)).toThrow(message);
});
