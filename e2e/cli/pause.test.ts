import { defineController } from "@trimtab/core";
import { ServiceAccount } from "@trimtab/core/kinds";
import { expect, test } from "vitest";
import { Fleet, Widget } from "../runtime/resources.ts";
import { condition, stage } from "../runtime/stage.ts";
import { plane } from "../support/plane.ts";
import { attempt, trimtab } from "./command.ts";

const here = { env: { KUBECONFIG: plane.kubeconfig } };

test("pause and resume edit the annotation, and report an operator's condition or its Event", async () => {
  const s = await stage();
  await s.start([Widget, ServiceAccount].map((kind) => defineController(kind, { reconcile() {} })));
  await Promise.all([s.widget("a"), s.create(ServiceAccount, "robot")]);
  await s.ready("a");
  const both = (verb, more = "") =>
    Promise.all(
      ["widgets.runtime/a", "sa robot"].map((it) => trimtab(`${verb} ${it} -n ${s.namespace} ${more}`, here)),
    );

  for (const output of await both("pause", "--reason disk\u001b[2J")) {
    expect(output).toMatch(/ is paused in the context \S+: disk.*\nThe operator has acknowledged the pause/);
    expect(output).not.toContain("\u001b");
  }
  expect(condition(await s.get(Widget, "a"), "Paused").message).toBe("disk\u001b[2J");
  for (const output of await both("pause"))
    expect(output).toMatch(/was already paused.*: disk.*\n.*has acknowledged/);
  for (const output of await both("resume")) expect(output).toMatch(/is resumed.*\n.*has acknowledged that/);
  expect((await s.get(Widget, "a")).metadata.annotations).toBeUndefined();
});

test("with no operator the annotation is set and the command says so, and mistakes name their fix", async () => {
  const s = await stage();
  const name = s.namespace;
  await Promise.all([s.widget("a"), plane.client.create(Fleet, { metadata: { name }, spec: {} })]);
  const [unheard, unchecked, absent, unknown, silly] = await Promise.all(
    [
      `pause Widget.v1.runtime.example.com/a -n ${name} --wait 1`,
      `pause fleets.runtime/${name} --wait 0`,
      "resume cm/nothing",
      "pause nonsense/a",
      "pause widget/a --reason false",
    ].map((line) => attempt(line, here)),
  );
  await plane.client.delete(Fleet, name);
  expect(unheard).toMatchObject({ code: 1, stderr: expect.stringContaining("No operator has acknowledged") });
  expect((await s.get(Widget, "a")).metadata.annotations).toEqual({ "trimtab.dev/paused": "true" });
  expect(unchecked).toMatchObject({ code: 0, stdout: expect.stringContaining("was not checked") });
  expect(absent).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/default\/nothing does not exist.*-n/s),
  });
  expect(unknown).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("serves no kind named nonsense"),
  });
  expect(silly).toMatchObject({ code: 2, stderr: expect.stringContaining("Give other words") });
});
