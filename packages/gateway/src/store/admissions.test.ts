import { entryLines, plainLine } from "@trimtab/protocol/wording";
import { expect, test } from "vitest";
import { admission, event, run, started } from "../../test/events.ts";
import { answerHistory } from "./answers.ts";
import { Store } from "./store.ts";

function setUp(events, bytes = 1e7) {
  const store = new Store(bytes);
  for (const each of [started(), ...events].flat()) store.add(each);
  return async (filter) => JSON.parse(await answerHistory(store, { filter, limit: 1000 })).entries;
}

const denied = { verdict: "denied", allowed: false, problems: [{ path: "spec.size", message: "is odd" }] };
const types = ["admission"];

test("admissions are chosen by object, verdict, id and words", async () => {
  const history = setUp([
    admission("home", { id: "a" }),
    admission("home", { id: "b", namespace: "blog", ...denied }),
    admission("web", { id: "c", kind: "Pod" }),
  ]);
  const ids = async (filter) => (await history({ ...filter, types })).map((it) => it.admission.id).join("");
  expect(await ids({})).toBe("abc");
  expect(await ids({ kind: "Pod" })).toBe("c");
  expect(await ids({ name: "home", namespace: "shop" })).toBe("a");
  expect(await ids({ verdicts: ["denied"] })).toBe("b");
  expect(await ids({ level: "warn" })).toBe("b");
  expect(await ids({ text: "ODD" })).toBe("b");
  expect(await ids({ admission: "c" })).toBe("c");
  expect(await ids({ controller: "site" })).toBe("");
  expect(await ids({ controller: "site", kind: "Site", name: "home" })).toBe("ab");
});

test("a flood of admissions evicts neither the runs nor a denial", async () => {
  const runs = Array.from({ length: 20 }, (_, index) => run(`site-${index}`));
  const flood = Array.from({ length: 5000 }, (_, index) => admission(`pod-${index}`, { kind: "Pod" }));
  const history = setUp([...runs, admission("bad", denied), ...flood], 200_000);
  expect(await history({ types: ["run-ended"] })).toHaveLength(20);
  expect(await history({ verdicts: ["denied"] })).toHaveLength(1);
  const kept = await history({ types, kind: "Pod" });
  expect(kept.length).toBeLessThan(100);
  expect(kept.at(-1).admission.object.name).toBe("pod-4999");
});

test("a huge value is left out of a patch, and its step stays", async () => {
  const small = { op: "add", path: "/small", value: 1 };
  const patch = [{ op: "add", path: "/huge", value: "x".repeat(100_000) }, small];
  const [entry] = await setUp([admission("home", { verdict: "mutated", patch })])({ types });
  expect(entry.admission.patch).toEqual([{ op: "add", path: "/huge" }, small]);
});

test("admissions and failed conversions read as a log", async () => {
  const conversion = { webhook: "sites.example.com", objects: 1, duration: 1 };
  const error = { name: "Error", message: "No\nluck" };
  const entries = await setUp([
    admission("home", {
      ...denied,
      dryRun: true,
      warnings: ["Old"],
      source: { file: "a.ts", line: 3, column: 1 },
    }),
    admission("home", {
      handler: "mutate",
      verdict: "mutated",
      patch: [{ op: "add", path: "/a", value: 2 }],
    }),
    admission("home", { verdict: "failed", error }),
    event("conversion", conversion),
    event("conversion", { ...conversion, error }),
  ])({ types: [...types, "conversion-failed"] });
  const lines = entries.flatMap((entry) => entryLines(entry, ({ file, line }) => `${file}:${line}`));
  expect(lines.map((line) => plainLine(line).slice(13))).toEqual([
    "WARN  Site shop/home  Denied CREATE by admin (dry run)  site validate  1 ms  a.ts:3",
    "      deny  spec.size: is odd",
    "      warn  Old",
    "INFO  Site shop/home  Mutated CREATE by admin  site mutate  1 ms",
    "      patch add /a = 2",
    "ERROR Site shop/home  Failed CREATE by admin  site validate  1 ms",
    "      error No\\nluck",
    "      error The request went on, since the failure policy is Ignore",
    'ERROR No\\nluck webhook="sites.example.com"',
  ]);
});
