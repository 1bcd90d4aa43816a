import { expect, test } from "vitest";
import * as kinds from "./index.ts";
import { isBuiltIn } from "../resource/built-in.ts";

test("every kind of trimtab/kinds is built in", () => {
  expect(Object.values(kinds).filter((kind) => !isBuiltIn(kind))).toEqual([]);
});

test.each(["gateway.networking.k8s.io", "snapshot.storage.k8s.io", "metrics.k8s.io", "example.com"])(
  "%s is not built in",
  (group) => expect(isBuiltIn({ group })).toBe(false),
);
