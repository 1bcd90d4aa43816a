import fc from "fast-check";
import { expect, test } from "vitest";
import { Redactor } from "./redactor.ts";

const base64 = (text: string) => Buffer.from(text).toString("base64");

function knowing(body: unknown): Redactor {
  const redactor = new Redactor();
  redactor.learn(body);
  return redactor;
}

test("exactly the characters that belong to some value are cut out, however values overlap", () => {
  const word = (minLength: number, maxLength: number) =>
    fc.string({ unit: fc.constantFrom("x", "y"), minLength, maxLength, size: "max" });
  const values = fc.array(fc.oneof(word(4, 9), word(4, 80)), { minLength: 1, maxLength: 4 });
  const property = fc.property(values, fc.array(fc.oneof(fc.nat(), word(0, 5))), (values, parts) => {
    const text = parts
      .map((part) => (typeof part === "number" ? values[part % values.length] : part))
      .join("");
    const expected = [...text];
    for (let index = 0; index < text.length; index++) {
      for (const value of values)
        if (text.startsWith(value, index)) expected.fill("#", index, index + value.length);
    }
    const redacted = knowing({ stringData: { ...values } }).redact(text);
    expect(redacted.replace(/(\[redacted\])+/g, "#")).toBe(expected.join("").replace(/#+/g, "#"));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a value is found plain, trimmed, in base64 and inside JSON", () => {
  const value = 'pa"ss\nword\n';
  const text = [value, value.trim(), base64(value), JSON.stringify(value.trim())].join(" ");
  expect(knowing({ data: { key: base64(value) } }).redact(text)).toBe(
    '[redacted] [redacted] [redacted] "[redacted]"',
  );
});

test.each([
  ["a list", { items: [{ data: { key: base64("hunter2") } }] }],
  ["a patch of one key", [{ op: "add", path: "/data/key", value: base64("hunter2") }]],
  ["a patch of all keys", [{ op: "add", path: "/stringData", value: { key: "hunter2" } }]],
])("values are learnt from %s", (_, body) => {
  expect(knowing(body).redact("is hunter2")).toBe("is [redacted]");
});

test("a value of under four characters is left, since its marks would spell it", () => {
  expect(knowing({ stringData: { key: "the", empty: "" }, data: { gone: null } }).redact("the end")).toBe(
    "the end",
  );
});

test("when memory is full, the value that was seen longest ago is forgotten", () => {
  const redactor = knowing({ stringData: { a: "seen-once" } });
  for (let index = 0; index < 10; index++) {
    redactor.learn({ stringData: { a: "seen-often", b: String(index).repeat(1_000_000) } });
  }
  expect(redactor.redact("seen-once seen-often")).toBe("seen-once [redacted]");
});
