import fc from "fast-check";
import { expect, test } from "vitest";
import { searchDecoded } from "./encodings.ts";

const ENCODERS = [
  (text) => Buffer.from(text).toString("base64"),
  (text) => Buffer.from(text).toString("base64url"),
  (text) => Buffer.from(text).toString("hex"),
  (text) => JSON.stringify(text).slice(1, -1),
  encodeURIComponent,
  (text) => `x${text}`,
];

test("knowing the length of the shortest secret loses no find", () => {
  const secrets = fc.string({ unit: "grapheme-ascii", minLength: 6, maxLength: 20 });
  let found = 0;
  fc.assert(
    fc.property(secrets, fc.array(fc.constantFrom(...ENCODERS), { maxLength: 3 }), (secret, encoders) => {
      const text = encoders.reduce((inner, encode) => encode(inner), secret);
      const search = (each) => (each.includes(secret) ? [[0, each.length]] : []);
      const spans = searchDecoded(text, search);
      expect(searchDecoded(text, search, secret.length)).toEqual(spans);
      if (spans.length > 0) found++;
    }),
    { seed: 1, numRuns: 500 },
  );
  expect(found).toBeGreaterThan(400);
});
