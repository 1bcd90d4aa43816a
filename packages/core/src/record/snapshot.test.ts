import fc from "fast-check";
import { expect, test } from "vitest";
import { Redactor } from "../redaction/redactor.ts";
import { Snapshots } from "./snapshot.ts";

const SECRET = "a-long-secret-value";
const seed = 4;

function snapshots(...secrets: string[]) {
  const redactor = new Redactor();
  for (const secret of secrets) redactor.learnText(secret);
  return new Snapshots(redactor, []);
}

test("a small value with no secret in it is copied exactly", () => {
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 5 }), (value) => {
      const wire = JSON.parse(JSON.stringify(value));
      expect(JSON.parse(JSON.stringify(snapshots(SECRET).of(wire, [])))).toEqual(wire);
    }),
    { seed },
  );
});

test("a secret is in no copy, wherever it stands and wherever the cut falls", () => {
  const text = fc
    .tuple(fc.constantFrom(0, 5, 1010, 32_750), fc.constantFrom(SECRET, btoa(SECRET)))
    .map(([lead, form]) => `${"x".repeat(lead)}${form}y`);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(fc.oneof(text, fc.constant("name")), tie("value"), { maxKeys: 3 }),
    ),
  }));
  fc.assert(
    fc.property(value, (planted) => {
      const copy = JSON.stringify(snapshots(SECRET).of(planted, []));
      expect([SECRET, btoa(SECRET)].filter((form) => copy.includes(form.slice(0, 3)))).toEqual([]);
    }),
    { seed },
  );
});

test("a text that was harmless in one record is hidden in the next, once it is known to be a secret", () => {
  const redactor = new Redactor();
  redactor.learnText("another-long-value");
  const value = { [SECRET]: [SECRET, SECRET] };
  expect(new Snapshots(redactor, []).of(value, [])).toEqual(value);
  redactor.learnText(SECRET);
  expect(new Snapshots(redactor, []).of(value, [])).toEqual({ "[redacted]": ["[redacted]", "[redacted]"] });
});

test("a short secret is left only in an object's own names, not in every field that is called name", () => {
  const object = { metadata: { name: "postgres" }, data: { name: "postgres", kind: "postgres" } };
  expect(snapshots("postgres").of(object, [])).toEqual({
    metadata: { name: "postgres" },
    data: { name: "[redacted]", kind: "[redacted]" },
  });
});

test("a sensitive field is hidden whether the value is above it, at it or within it", () => {
  const sensitive = [["spec", "users", null, "login"]];
  const login = { pin: 1, hints: ["x"] };
  const hidden = { pin: "[redacted]", hints: ["[redacted]"] };
  expect(snapshots().of({ users: [{ login, age: 3 }] }, sensitive, ["spec"])).toEqual({
    users: [{ login: hidden, age: 3 }],
  });
  expect(snapshots().of(login, sensitive, ["spec", "users", 0, "login"])).toEqual(hidden);
  expect(snapshots().of(1, sensitive, ["spec", "users", 0, "login", "pin"])).toBe("[redacted]");
});

test("the copies of one record share a size, and past it objects keep their names", () => {
  const record = snapshots();
  const large = { data: Array(100).fill("x".repeat(5000)), kind: "Big", metadata: { name: "a" } };
  const copies = Array.from({ length: 100 }, () => record.of(large, []));
  expect(JSON.stringify(copies).length).toBeLessThan(1.1 * 1024 * 1024);
  expect(copies.at(-1)).toMatchObject({ kind: "Big", metadata: { name: "a" } });
  expect(copies.at(-1).data.at(-1)).toBe("… (cut)");
});
