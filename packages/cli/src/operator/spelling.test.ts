import { expect, test } from "vitest";
import { namesKind, parseSpelling } from "./spelling.ts";

const mouse = { apiVersion: "zoo.example.com/v1", kind: "Mouse", plural: "mice", shortNames: ["mo"] };

test.each(["Mouse", "mouse", "MICE", "mo", "mice.zoo.example.com", "Mouse.v1.zoo.example.com", "mice.zoo"])(
  "%s names the kind",
  (text) => expect(namesKind(text, mouse)).toBe(true),
);

test.each(["mouses", "m", "mice.example.com", "mice.v2.zoo.example.com", "deploy"])("%s does not", (text) => {
  expect(namesKind(text, mouse)).toBe(false);
});

test("a child's kind is known by its usual names", () => {
  const policy = { apiVersion: "networking.k8s.io/v1", kind: "NetworkPolicy" };
  expect(["netpol", "networkpolicies"].map((text) => namesKind(text, policy))).toEqual([true, true]);
  expect(namesKind("cm.v1.", { apiVersion: "v1", kind: "ConfigMap" })).toBe(true);
});

test("an object is KIND/NAME or KIND NAME, and nothing else", () => {
  expect(parseSpelling("a/b.c")).toEqual({ kind: "a", name: "b.c" });
  expect(parseSpelling("a", "b.c")).toEqual({ kind: "a", name: "b.c" });
  for (const [first, second] of [["a/"], ["/b"], ["a/ns/b"], ["a/b", "c"], ["a", "ns/b"]]) {
    expect(() => parseSpelling(first!, second)).toThrow("does not name an object");
  }
});
