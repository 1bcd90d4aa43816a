import { connect } from "@trimtab/core/client";
import { startFaultProxy } from "@trimtab/testing";
import { expect, test } from "vitest";
import { moveAll } from "../../packages/cli/src/shards/move.ts";
import { spread } from "../../packages/cli/src/shards/spread.ts";
import { plane } from "../support/plane.ts";
import { trimtab } from "./command.ts";
import { fleetProject, SHARD } from "./fleet-project.ts";

const { client } = plane;
const { cwd, namespace, operator, Jar, install, jar, start } = await fleetProject("spread");
await install();

/** In this process, which spares a start of the command. Gives what would be printed. */
async function spreadWith(options, { kubeconfig } = plane, printed = []) {
  const connection = await connect({ kubeconfig });
  const display = { print: (lines) => printed.push(...lines), progressOf: () => () => undefined };
  await spread(connection, operator, { namespace, ...options }, display).finally(() => connection.close());
  return printed.map((line) => `${line.join("")}\n`).join("");
}

const labels = async () =>
  Object.fromEntries(
    (await client.list(Jar, { namespace })).map(({ metadata }) => [metadata.name, metadata.labels?.[SHARD]]),
  );
const counts = async () => {
  const found = Object.entries(await labels()).filter(([name]) => name.startsWith("jar-"));
  return [undefined, "a", "b"].map((shard) => found.filter(([, label]) => label === shard).length);
};

test("spread evens out the running shards, leaves children alone, and empties a shard", async () => {
  const [, , b] = await Promise.all(["default", "a", "b"].map(start));
  await Promise.all([
    ...[0, 1, 2, 3, 4, 5, 6].map((index) => jar(`jar-${index}`)),
    jar("jar-7", { labels: { [SHARD]: "a" } }),
    jar("jar-8", { labels: { [SHARD]: "default", keep: "me" } }),
    jar("child", { labels: { [SHARD]: "b", "trimtab.dev/owner-uid": "1" } }),
    jar("unselected", { labels: { [SHARD]: "b", ignored: "yes" } }),
  ]);
  const before = await labels();
  const planned = await spreadWith({ dryRun: true });
  await expect(spreadWith({ shards: ["a", "c"] })).rejects.toThrow("not running: c.");
  expect(planned).toMatch(/^Jar: 5 would move\n +default +7 -> 3\n +a +1 -> 3\n +b +0 -> 3, and 1 that only/);
  expect(await labels()).toEqual(before);

  await using proxy = await startFaultProxy(plane);
  const sent = (verb) => proxy.requests.filter((it) => it.verb === verb && it.resource === "jars");
  expect(
    await trimtab(`shards spread -n ${namespace} --page-size 4 --kubeconfig ${proxy.kubeconfig}`, { cwd }),
  ).toContain("Jar: 5 moved\n");
  expect([await counts(), sent("patch").length]).toEqual([[3, 3, 3], 5]);
  expect(sent("list").some(({ query }) => query.continue)).toBe(true);
  expect((await client.get(Jar, "jar-8", { namespace })).metadata.labels.keep).toBe("me");
  expect(await spreadWith({}, proxy)).toContain("Jar: 0 moved\n");
  expect(sent("patch")).toHaveLength(5);

  expect(await spreadWith({ remove: ["b"] })).toContain("Jar: 3 moved\n");
  expect((await counts()).sort()).toEqual([0, 4, 5]);
  expect(await labels()).toMatchObject({ child: "b", unselected: "b" });

  await b.stop();
  proxy.inject({ match: { verb: "patch" }, status: 403, times: 1 });
  const printed = [];
  await expect(spreadWith({ shards: ["a", "b"], force: true }, proxy, printed)).rejects.toThrow("refused");
  expect(printed[0][0]).toContain("2 moved, 1 not moved");
  expect((await counts())[2]).toBe(2);
});

test("a move spares an object that was made again under the same name", async () => {
  const { metadata } = await jar("again", { labels: { ignored: "yes" } });
  await client.delete(Jar, "again", { namespace });
  const moves = [{ object: metadata, to: "a" }];
  expect(await moveAll(client, Jar, moves)).toEqual({ moved: 0, gone: 1, refusals: [] });
  await jar("again", { labels: { ignored: "yes" } });
  expect(await moveAll(client, Jar, moves)).toEqual({ moved: 0, gone: 1, refusals: [] });
  expect((await labels()).again).toBeUndefined();
});
