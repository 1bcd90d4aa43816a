// The model test is worth something only if it can fail. Here each of its invariants does.
import { randomUUID } from "node:crypto";
import { defineController, type Kind } from "@trimtab/core";
import { Secret, Service } from "@trimtab/core/kinds";
import { expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { fieldOf } from "./children.ts";
import { OWNER } from "./namespace.ts";
import { type Place, withValue } from "./place.ts";
import { Player } from "./player.ts";
import { Site } from "./resources.ts";

test("each harm that is done to a cluster is found, and is the only thing that is", async () => {
  const player = await Player.open();
  const front = { site: 0, child: "front" };
  const ports = { "port http": { port: 80, targetPort: 8080 }, "port admin": { port: 90, targetPort: 8080 } };
  await player.play("The set-up fails", [
    { type: "add", ...front, declared: ports },
    { type: "drop", ...front, field: "port admin" },
    { type: "foreign", ...front, field: "label tier", value: "one" },
    { type: "add", site: 0, child: "password", declared: {} },
    { type: "remark", site: 0, message: "theirs" },
    { type: "stop" },
  ]);
  const site = player.sites[0]!;
  const known = new Set<string>();
  async function found(harm: Promise<unknown>): Promise<string[]> {
    await harm;
    const all = (await player.violations()).map(({ invariant, detail }) => `[${invariant}] ${detail}`);
    return all.filter((line) => !known.has(line) && known.add(line));
  }
  const set = (kind: Kind, name: string, place: Place, value: unknown) =>
    site.edit(
      kind,
      name,
      (live) => withValue(live, place, value),
      place[0] === "status" ? "status" : undefined,
    );
  const setField = (field: string, value: unknown) =>
    set(Service, "front", fieldOf("front", field).place, value);
  const only = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));

  expect(await player.violations()).toEqual([]);
  expect(await found(setField("port http", { port: 81 }))).toEqual(only(/^\[declared].*port http of front/));
  expect(await found(setField("port admin", { port: 90 }))).toEqual(only(/^\[dropped].*port admin of front/));
  expect(await found(site.plant("config", {}, "create"))).toEqual(only(/^\[dropped].*config is "present"/));
  expect(await found(setField("label tier", undefined))).toEqual(only(/^\[intact].*label tier of front/));
  expect(await found(set(Secret, "password", ["data", "password"], btoa("new")))).toEqual(
    only(/^\[intact].*password is/),
  );
  expect(await found(set(Service, "front", ["metadata", "ownerReferences"], undefined))).toEqual(
    only(/^\[owned].*front/),
  );
  expect(await found(set(Site, OWNER, ["status", "conditions"], []))).toEqual(
    only(/^\[ready]/, /^\[declared].*our condition/, /^\[intact].*their condition/),
  );
  expect(await found(set(Site, OWNER, ["status", "observedGeneration"], 0))).toEqual(
    only(/^\[ready].*observedGeneration/),
  );

  const at = { namespace: site.name };
  const { metadata, ...rest } = (await plane.client.get(Secret, "password", at))!;
  expect(await found(plane.client.delete(Secret, "password", at))).toEqual(
    only(/^\[intact].*password is absent/, /^\[declared].*password is absent/),
  );
  const data = { password: site.identities.get("password")?.password as string };
  const namesake = {
    ...rest,
    data,
    metadata: { name: "password", ownerReferences: metadata.ownerReferences },
  };
  expect(await found(plane.client.create(Secret, namesake, at))).toEqual(
    only(/^\[intact].*password is \{"uid/),
  );
});

test("an operator that writes in every run is not quiet, and the failure tells the history", async () => {
  const restless = defineController(Site, {
    reconcile({ spec: { message } }, ctx) {
      ctx.setCondition({ type: "Note", status: "True", reason: "Given", message });
      if (message) ctx.setCondition({ type: "Noise", status: "True", reason: "Made", message: randomUUID() });
    },
  });
  const player = await Player.open(() => restless);
  await expect(player.play("Seed 7 fails", [{ type: "say", site: 0, message: "é" }])).rejects.toThrow(
    /\[quiet] a further run sent patch sites site status[^]*Seed 7 fails.*\n.*"say".*"\\u00e9"/,
  );
});
