// Real gateways behind a real relay, as one client sees them. Only the API server's port-forward is left out.
import { OperatorClient } from "@trimtab/protocol";
import { describeOutage, describeOutageCause, describeStanding } from "@trimtab/protocol/wording";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { event, run, started, subject } from "../../test/events.ts";
import { follow, serve } from "../../test/serve.ts";
import { startGateway } from "./server.ts";

const until = (read) => expect.poll(read, { timeout: 30_000 });

async function relayed(shards = []) {
  const pods = new Map();
  const relay = await startGateway({
    port: 0,
    async dial(uid) {
      const { port } = pods.get(uid)?.gateway ?? {};
      if (!port) return { code: "no-way", message: "It is down." };
      return { host: `127.0.0.1:${port}`, token: uid, explain: (failure) => failure, close() {} };
    },
  });
  onTestFinished(() => relay.close());
  const tell = () =>
    relay.setRoster({
      ...{ operator: "web", context: "prod", namespace: "web-system", shards },
      pods: [...pods].map(([name, { shard }]) => ({ name, uid: name, shard })),
    });
  tell();
  return {
    relay,
    client() {
      const client = new OperatorClient({ address: relay, WebSocket });
      onTestFinished(() => client.close());
      return client;
    },
    async pod(name, shard, role, options = {}, past = []) {
      const gateway = await serve({ podUid: name, ...options });
      const become = (role, leader?) =>
        gateway.publish(event("replica", { replica: { identity: `${name}_1`, shard, role, leader } }));
      const say = (state, more?) => gateway.publish({ ...started(name), state, ...more });
      say("started");
      become(role);
      say("ready");
      gateway.publish(past);
      pods.set(name, { shard, gateway });
      tell();
      return { ...gateway, become, say };
    },
    down: (name, shard) => (pods.set(name, { shard }), tell()),
    remove: (name) => (pods.delete(name), tell()),
  };
}

const rowsOf = (mirror) =>
  [...mirror.objects.values()]
    .map(({ object, asOf }) => object.name + (asOf === undefined ? "" : " (old)"))
    .sort();
const viewOf = (mirror) => [...mirror.outages.map(describeOutage), ...rowsOf(mirror)];
const idsOf = (entries) => entries.map(({ run }) => run.id);
const RUNS = { types: ["run-ended"] };
const runAt = (time, name) => run(name, { id: `r${time}` }).map((it) => ({ ...it, time }));

test("a shard's objects stay, marked as old, from its leader's end until another has listed them", async () => {
  const fleet = await relayed();
  const [a1, a2, b1] = [
    await fleet.pod("a1", "a", "leader"),
    await fleet.pod("a2", "a", "standby"),
    await fleet.pod("b1", "b", "leader"),
  ];
  a1.publish(run("one"), run("two"));
  b1.publish(run("three"));
  const client = fleet.client();
  const mirror = client.mirror();
  await mirror.ready();
  expect(viewOf(mirror)).toEqual(["one", "three", "two"]);
  expect(mirror.replicas.map(describeStanding)).toEqual([
    "leader, shard a",
    "standby, shard a",
    "leader, shard b",
  ]);

  await a1.close();
  await until(() => viewOf(mirror)).toEqual(["Shard a cannot be reached", "one (old)", "three", "two (old)"]);
  const { heard } = mirror.replicas[0];
  expect([mirror.outages[0].since, mirror.objects.get("site/uid-shop-one").asOf]).toEqual([heard, heard]);
  expect((await client.ask("object", { name: "one" })).objects).toMatchObject([
    { gone: false, asOf: expect.any(Number) },
  ]);

  fleet.remove("a1");
  await until(() => viewOf(mirror)).toEqual([
    "Shard a has no leader that answers",
    "one (old)",
    "three",
    "two (old)",
  ]);
  a2.become("leader");
  a2.publish(run("two"));
  await until(() => viewOf(mirror)).toEqual(["three", "two"]);
});

test("a leader that was deposed calls no object deleted, and its return brings back no older rows", async () => {
  const fleet = await relayed();
  const [first, second] = [
    await fleet.pod("a1", undefined, "leader"),
    await fleet.pod("a2", undefined, "standby"),
  ];
  first.publish(run("early"));
  const client = fleet.client();
  const mirror = client.mirror();
  await until(() => viewOf(mirror)).toEqual(["early"]);
  await first.close();
  second.become("leader");
  second.publish(run("late"));
  await until(() => viewOf(mirror)).toEqual(["late"]);

  second.become("standby");
  await until(() => viewOf(mirror)).toEqual(["The operator has no leader that answers", "late (old)"]);
  const stranger = fleet.client();
  expect((await stranger.ask("object", { name: "late" })).objects).toMatchObject([
    { gone: false, asOf: expect.any(Number) },
  ]);
  second.become("leader");
  await until(() => viewOf(mirror)).toEqual([]);
  await until(async () => (await stranger.ask("object", { name: "late" })).objects).toMatchObject([
    { gone: true },
  ]);
});

test("a leader that was never reached is named by its standby, and a crash is told as one", async () => {
  const fleet = await relayed();
  (await fleet.pod("a1", "a", "standby")).become("standby", "a2_9");
  fleet.down("a2", "a");
  const b1 = await fleet.pod("b1", "b", "leader");
  b1.publish(run("one"));
  const mirror = fleet.client().mirror();
  await mirror.ready();
  b1.say("stopped", { crash: { error: { name: "RangeError", message: "Too far" } } });
  await until(() => mirror.outages.map((it) => `${describeOutage(it)}. ${describeOutageCause(it)}`)).toEqual([
    "Shard a cannot be reached. Pod a2: It is down.",
    "Shard b has crashed. RangeError: Too far",
  ]);
  expect(rowsOf(mirror)).toEqual(["one (old)"]);
});

test("an object that moves is shown once, and a shard that has handed over all its objects is not missed", async () => {
  const fleet = await relayed();
  const [a, b] = [await fleet.pod("a1", "a", "leader"), await fleet.pod("b1", "b", "leader")];
  b.publish(runAt(1, "one"));
  a.publish(runAt(2, "one"));
  const mirror = fleet.client().mirror();
  await mirror.ready();
  expect([...mirror.objects.values()]).toMatchObject([{ last: { id: "r2" } }]);
  b.publish(run("two"));
  await until(() => viewOf(mirror)).toEqual(["one", "two"]);
  fleet.remove("b1");
  await until(() => viewOf(mirror)).toEqual(["Shard b has no Pods", "one", "two (old)"]);
  a.publish(run("two"));
  await until(() => viewOf(mirror)).toEqual(["one", "two"]);
});

test("an old row goes for good once a live shard has another object of its name", async () => {
  const fleet = await relayed();
  const [a, b] = [await fleet.pod("a1", "a", "leader"), await fleet.pod("b1", "b", "leader")];
  const again = (name, state) =>
    event("object", { controller: "site", object: { ...subject(name).object, uid: `new-${name}` }, state });
  b.publish(run("before"), run("during"), run("other"));
  a.publish(again("before", "seen"));
  const mirror = fleet.client().mirror();
  await mirror.ready();
  await b.close();
  await until(() => rowsOf(mirror)).toEqual(["before", "during (old)", "other (old)"]);
  a.publish(again("during", "seen"));
  await until(() => rowsOf(mirror)).toEqual(["before", "during", "other (old)"]);
  a.publish(again("during", "gone"));
  await fleet.pod("a2", "a", "standby");
  await until(() => [mirror.replicas.length, ...rowsOf(mirror)]).toEqual([3, "before", "other (old)"]);
});

test("a shard that is meant to run and has no Pods is missed, whatever a mirror shows", async () => {
  const fleet = await relayed(["a", "b"]);
  await fleet.pod("a1", "a", "leader");
  const mirror = fleet.client().mirror({ name: "" });
  await until(() => viewOf(mirror)).toEqual(["Shard b has no Pods"]);
  await fleet.pod("b1", "b", "leader");
  await until(() => viewOf(mirror)).toEqual([]);
});

test("a Pod that is reached late gives all that it has done since the following began", async () => {
  const fleet = await relayed();
  await fleet.pod("a1", "a", "leader");
  fleet.down("b1", "b");
  const heard = await follow(fleet.client(), { filter: RUNS });
  const time = Date.now() + 60_000;
  await fleet.pod("b1", "b", "leader", {}, [runAt(1, "before"), runAt(time, "since")]);
  await until(() => idsOf(heard.entries)).toEqual([`r${time}`]);
});

test("another shard's word on an object hides neither its own shard's failure nor its absence", async () => {
  const fleet = await relayed();
  const explain = async ({ name }) => ({ presence: "left-out", otherShard: name, causes: [], time: 1 });
  await fleet.pod("a1", "a", "leader", { explain });
  await fleet.pod("b1", "b", "leader", { explain: () => Promise.reject(new Error("Refused")) });
  fleet.down("c1", "c");
  const client = fleet.client();
  const ask = (name) => client.ask("explain", { controller: "site", name });
  await expect(ask("b")).rejects.toThrow("Refused");
  expect((await ask("c")).causes).toMatchObject([{ message: "No Pod of the shard c answers." }]);
  expect((await ask("d")).causes).toMatchObject([
    { message: "No Pod runs the shard d.", fix: expect.any(String) },
  ]);
});

test("a broken watch makes only its own objects old", async () => {
  const fleet = await relayed();
  const pod = await fleet.pod("a1", undefined, "leader");
  pod.publish(run("one"), run("two", { namespace: "bank" }));
  const mirror = fleet.client().mirror();
  const watch = (state, kind = "Site") =>
    pod.publish(
      event("watch", { watch: { id: kind, apiVersion: "example.com/v1", kind, namespace: "bank", state } }),
    );
  watch("down", "Other");
  await until(() => [mirror.watches.size, ...viewOf(mirror)]).toEqual([1, "one", "two"]);
  watch("down");
  await until(() => viewOf(mirror)).toEqual(["The operator cannot see the cluster", "one", "two (old)"]);
  watch("synced");
  await until(() => viewOf(mirror)).toEqual(["one", "two"]);
});

test("an operator whose gateway says that it is frozen is as one that does not answer", async () => {
  const pod = await serve();
  pod.publish({ ...started(), state: "ready" }, run("one"));
  const client = new OperatorClient({ address: pod, WebSocket });
  onTestFinished(() => client.close());
  const mirror = client.mirror();
  await until(() => viewOf(mirror)).toEqual(["one"]);
  const error = { name: "Frozen", message: "" };
  pod.publish({ type: "fault-began", time: 7, fault: "frozen", level: "error", error });
  await until(() => viewOf(mirror)).toEqual(["The operator does not answer", "one (old)"]);
  expect(mirror.outages).toMatchObject([{ since: 7 }]);
  pod.publish(event("fault-ended", { fault: "frozen", duration: 1 }));
  await until(() => viewOf(mirror)).toEqual(["one"]);
});

test("history is one list by time, whose pages leave nothing out, and a Pod that comes later joins it", async () => {
  const fleet = await relayed();
  const pods = [await fleet.pod("a1", "a", "leader"), await fleet.pod("b1", "b", "leader")];
  const times = Array.from({ length: 30 }, (_, index) => index + 1);
  for (const time of times) pods[Number(time % 7 < 2 || time > 24)].publish(runAt(time, `site-${time}`));
  const client = fleet.client();
  for (const limit of [1, 4, 7, 100]) {
    const all = [];
    let before;
    do {
      const page = await client.ask("history", { filter: RUNS, limit, before });
      all.unshift(...page.entries);
      before = page.before;
    } while (before);
    expect(idsOf(all)).toEqual(times.map((time) => `r${time}`));
  }
  expect((await client.ask("run", { id: "r7" })).summary).toMatchObject({ pod: "b1" });

  const heard = await follow(client, { filter: RUNS, recent: 8 });
  expect(idsOf(heard.entries)).toEqual(times.slice(-8).map((time) => `r${time}`));
  const live = await follow(client, { filter: RUNS });
  (await fleet.pod("c1", "c", "leader")).publish(runAt(Date.now() + 5000, "new"));
  await until(() => live.entries).toMatchObject([{ pod: "c1", run: { object: { name: "new" } } }]);
});

test("an action reaches the shard that has the object, and an explanation comes from it", async () => {
  const fleet = await relayed();
  const done = [];
  const calls = (name, has) => ({
    act: (action) => action.name === has && done.push(name) > 0,
    explain: async (inquiry) => ({
      ...(inquiry.name === has ? { presence: "selected" } : { presence: "left-out", otherShard: "other" }),
      ...{ causes: [{ chain: [], message: name }], time: 1 },
    }),
  });
  await fleet.pod("a1", "a", "leader", calls("a1", "one"));
  await fleet.pod("b1", "b", "leader", calls("b1", "two"));
  await fleet.pod("b2", "b", "standby", calls("b2", "two"));
  const client = fleet.client();
  const act = (name) => client.ask("act", { type: "reconcile", controller: "site", name });
  await act("two");
  expect([client.allowsActions, done]).toEqual([true, ["b1"]]);
  await expect(act("three")).rejects.toMatchObject({ code: "not-found" });
  expect(await client.ask("explain", { controller: "site", name: "two" })).toMatchObject({
    causes: [{ message: "b1" }],
  });
});

test("a Pod's uid opens its gateway only as a port-forward comes, and opens no relay", async () => {
  const fleet = await relayed();
  const pod = await fleet.pod("a1", undefined, "leader");
  pod.publish(event("object", { ...subject("one"), state: "paused" }));
  const greet = (url, options = {}) =>
    new Promise((resolve) => {
      const socket = new WebSocket(url, options);
      onTestFinished(() => socket.terminate());
      socket.on("open", () => socket.send(JSON.stringify({ type: "hello", protocol: 1, token: "a1" })));
      socket.once("message", (data) => resolve(JSON.parse(data).code ?? "welcome"));
    });
  expect(await greet(`${pod.url}/socket`)).toBe("welcome");
  expect(await greet(`${pod.url}/socket`, { localAddress: "127.0.0.6" })).toBe("token");
  expect(await greet(`${pod.url}/socket`, { origin: pod.url })).toBe("token");
  expect(await greet(`${fleet.relay.url}/pods/a1/socket`)).toBe("token");
});
