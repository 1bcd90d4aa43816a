import { defineController } from "@trimtab/core";
import { Secret } from "@trimtab/core/kinds";
import { expect, test } from "vitest";
import { Widget } from "./resources.ts";
import { stage } from "./stage.ts";

const names = [..."abcdefghij"];
const says = (value) => (it) => it.status?.count === value;
const reader = defineController(Widget, {
  reads: [Secret],
  async reconcile({ metadata }, ctx) {
    ctx.setStatus({ count: atob((await ctx.get(Secret, metadata.name)).data.value).length });
  },
});

/** Starts an operator on objects that each read their own Secret, and gives the verbs of its reads after the first list. */
async function readAll(s) {
  const secret = (name) => s.create(Secret, name, { stringData: { value: "first" } });
  await Promise.all([secret("spare"), ...names.flatMap((name) => [secret(name), s.widget(name)])]);
  await s.start(reader);
  for (const name of names) await s.until(Widget, name, says(5));
  return s.proxy.requests
    .filter(({ resource, verb }) => resource === "secrets" && verb !== "watch")
    .map(({ verb }) => verb)
    .slice(1);
}

test("many objects' own Secrets cost one list, and a body that has changed since is not used", async () => {
  const s = await stage();
  expect(await readAll(s)).toEqual(["list"]);

  await s.patch(Secret, "spare", { stringData: { value: "the second" } });
  // The watch has shown the first edit once it has shown the second.
  await s.patch(Secret, "a", { stringData: { value: "second" } });
  await s.until(Widget, "a", says(6));
  await s.widget("spare");
  await s.ready("spare");
  expect((await s.record("spare", 1)).outcome).toBe("ready");
  expect((await s.get(Widget, "spare")).status.count).toBe(10);
  expect(s.runs("spare")).toHaveLength(1);
});

test("beside large Secrets, the list is given up and each is read by itself", async () => {
  const s = await stage();
  const stringData = { release: "x".repeat(900_000) };
  await Promise.all([1, 2, 3, 4].map((index) => s.create(Secret, `helm-${index}`, { stringData })));
  expect(await readAll(s)).toEqual(["list", ...names.map(() => "get")]);
  s.expectQuietLog();
});
