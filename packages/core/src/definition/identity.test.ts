import { expect, test } from "vitest";
import { checkFinalizer } from "../resource/metadata-edits.ts";
import { checkName, identityOf } from "./identity.ts";

test("the field manager and the finalizer keep their stored format", () => {
  expect(identityOf("shop", "website")).toMatchObject({
    fieldManager: "shop/website",
    finalizer: "shop.trimtab.dev/website",
  });
  expect(identityOf("shop", "website", "old.io/cleanup").finalizer).toBe("old.io/cleanup");
});

test("the longest names give a finalizer and a field manager that the server takes", () => {
  const name = "a".repeat(63);
  checkName(name, "The name");
  const { finalizer, fieldManager } = identityOf(name, name);
  expect(() => checkFinalizer(finalizer)).not.toThrow();
  expect(fieldManager.length).toBeLessThanOrEqual(128);
});

test.each(["", "Shop", "a/b", "a.b", "-a", "a\n", "a".repeat(64), undefined])(
  "%j is refused as a name",
  (name) => {
    expect(() => checkName(name, "The name")).toThrow('such as "my-app"');
  },
);

test.each(["", "a/b/c", "A.io/b", "a.io/", "a b"])("%j is refused as a finalizer", (name) => {
  expect(() => checkFinalizer(name)).toThrow('"example.com/cleanup"');
});
