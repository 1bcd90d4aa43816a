// The one client against the server, over real sockets.
import { expect, test } from "vitest";
import { event, log, run, started, subject } from "../../test/events.ts";
import { follow, serve } from "../../test/serve.ts";

const names = (mirror) => [...mirror.objects.values()].map(({ object }) => object.name);

test("a mirror gets a snapshot in pages, with the operator first, and then each change", async () => {
  const server = await serve();
  server.publish(Array.from({ length: 1000 }, (_, index) => run(`site-${index}`)));
  const mirror = server.client().mirror();
  const pages = [];
  mirror.onChange(() => pages.push({ loaded: mirror.loaded, operator: mirror.operator?.name }));
  await mirror.ready();
  expect(pages[0]).toEqual({ loaded: false, operator: "web" });
  expect(mirror.objects.size).toBe(1000);

  const watch = { id: "w", apiVersion: "v1", kind: "Secret", state: "forbidden" };
  server.publish(
    run("site-1")[0],
    event("object", { ...subject("site-0"), state: "gone" }),
    event("watch", { watch }),
    event("diagnosis-began", { diagnosis: { id: "d", type: "fight", message: "m", fix: "f" } }),
    event("fault-began", { fault: "f", level: "warn", error: { name: "Error", message: "down" } }),
    event("queue", { controller: "site", waiting: 3, running: 1 }),
  );
  await expect.poll(() => mirror.queues.get("site")).toEqual({ waiting: 3, running: 1 });
  expect(mirror.objects.size).toBe(999);
  expect(mirror.objects.get("site/uid-shop-site-1").running).toBeDefined();
  expect(mirror.watches.get("w")).toEqual(watch);
  expect(mirror.diagnoses.get("d")).toMatchObject({ type: "fight", since: expect.any(Number) });
  expect(mirror.faults.size).toBe(1);

  server.publish(
    event("watch", { watch: { ...watch, state: "closed" } }),
    event("diagnosis-ended", { id: "d" }),
    event("fault-ended", { fault: "f", duration: 1 }),
  );
  await expect.poll(() => mirror.watches.size + mirror.diagnoses.size + mirror.faults.size).toBe(0);
});

test("a follower gets the recent entries that match, and then new ones", async () => {
  const server = await serve();
  server.publish(["1", "2", "3"].map((id) => [...run("a", { id }), ...run("b")]));
  const heard = await follow(server.client(), { recent: 2, filter: { name: "a", types: ["run-ended"] } });
  server.publish(run("b"), run("a", { id: "4" }));
  await expect.poll(() => heard.entries.map(({ run }) => run.id)).toEqual(["2", "3", "4"]);
  expect(heard.gaps).toEqual([]);
});

test("when the operator restarts behind a gateway, state begins again and history goes on", async () => {
  const server = await serve();
  server.publish(run("a", { id: "before" }), run("b"));
  const client = server.client();
  const mirror = client.mirror();
  await mirror.ready();
  server.publish(started("two"), run("b"));
  await expect.poll(() => mirror.operator.instance).toBe("two");
  expect([...mirror.objects.values()]).toMatchObject([{ object: { name: "b" }, runs: 1 }]);
  expect((await client.ask("run", { id: "before" })).record.run.id).toBe("before");
});

test("when the gateway restarts, a client hears its last words, the gap, and all of the new one", async () => {
  let server = await serve();
  server.publish(run("old"));
  const client = server.client(() => server);
  const mirror = client.mirror();
  const heard = await follow(client, { filter: { types: ["log"] } });
  await mirror.ready();
  server.publish(log("last"));
  await server.close();
  await expect.poll(() => client.status.state).toBe("disconnected");
  expect(names(mirror)).toEqual(["old"]);

  server = await serve({ token: "another" });
  server.publish(log("first"), run("new"));
  await expect.poll(() => heard.entries.map(({ message }) => message)).toEqual(["last", "first"]);
  await expect.poll(() => names(mirror)).toEqual(["new"]);
  expect(heard.gaps).toEqual([{ reason: "restarted", after: expect.any(Number) }]);
});

test("an action may be slow, fail or find nothing, and is refused by a read-only gateway", async () => {
  const action = (name) => ({ type: "pause", controller: "site", namespace: "shop", name });
  let finish;
  const slow = new Promise((resolve) => (finish = resolve));
  const act = ({ name }) =>
    ({ slow, broken: undefined, absent: false })[name] ?? Promise.reject(new Error("no IPC"));
  const client = (await serve({ act })).client();
  const pending = client.ask("act", action("slow"));
  await expect(client.ask("act", action("absent"))).rejects.toMatchObject({ code: "not-found" });
  await expect(client.ask("act", action("broken"))).rejects.toThrow("Could not pause the object: no IPC");
  finish(true);
  await pending;

  const reader = (await serve()).client();
  expect((await reader.ready()).actions).toBe(false);
  await expect(reader.ask("act", action("a"))).rejects.toThrow("gateway({ actions: true })");
});

test("a client gives up on a wrong token, and not on a gateway that is away", async () => {
  const server = await serve();
  const refused = server.client({ url: server.url, token: "wrong" });
  await expect(refused.mirror().ready()).rejects.toMatchObject({ code: "token" });
  expect(refused.status.state).toBe("closed");

  await server.close();
  const patient = server.client();
  await expect(patient.ask("stats", {})).rejects.toThrow(/Cannot reach the gateway at .*ECONNREFUSED/);
  expect(patient.status).toMatchObject({ state: "disconnected", error: { code: "unreachable" } });
});
