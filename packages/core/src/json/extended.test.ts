import fc from "fast-check";
import { expect, test } from "vitest";
import { extended } from "./value.ts";

const object = fc
  .array(fc.tuple(fc.constantFrom("a", "b", "1", "__proto__", "constructor"), fc.jsonValue({ maxDepth: 1 })))
  .map((entries) => Object.fromEntries(entries));

test("gives what a spread gives, in the same order, whatever the keys are called", () => {
  fc.assert(
    fc.property(object, fc.option(object, { nil: undefined }), (base, more) => {
      const result = extended(base, more);
      expect(Object.entries(result)).toEqual(Object.entries({ ...base, ...more }));
      expect(Object.getPrototypeOf(result)).toBe(Object.prototype);
    }),
    { seed: 1 },
  );
});
