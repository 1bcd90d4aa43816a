// Two shards of two replicas behind the real API server, on the page that one `trimtab open --context` serves.
import { describeCause } from "@trimtab/protocol/wording";
import { waitFor } from "@trimtab/testing";
import fc from "fast-check";
import { afterAll, afterEach, expect, test } from "vitest";
import { attempt, launch, trimtab } from "../cli/command.ts";
import { openPage, see } from "../dashboard/page.ts";
import { launchChromium } from "../support/chromium.ts";
import { plane } from "../support/plane.ts";
import { deployFleet, PATIENT, SHARD } from "./fleet.ts";

const SHARDS = ["default", "b"];
const [fleet, browser] = await Promise.all([deployFleet({ shards: SHARDS }), launchChromium()]);
const { Jar, namespace } = fleet;
afterAll(() => browser.close());
afterEach(async () => {
  for (const { metadata } of await plane.client.list(Jar, { namespace })) await remove(metadata.name);
});

const patch = (name, metadata) => plane.client.patch(Jar, name, { metadata }, { namespace });
async function remove(name) {
  await patch(name, { finalizers: null });
  await plane.client.delete(Jar, name, { namespace });
}

async function open(view) {
  const command = launch(`open --no-browser ${fleet.flags}`);
  const address = await waitFor(() => /^http.*(?=\n)/.exec(command.output.stdout)?.[0], PATIENT);
  return { command, page: await openPage(browser, `${address}&view=${view}`, { outages: true }) };
}

/** Each Jar's state, by kubectl. */
async function inCluster() {
  const { items } = JSON.parse(
    await plane.kubectl(["get", `jars.${Jar.group}`, "-n", namespace, "-o", "json"]),
  );
  return items.map(({ metadata, status }) => {
    const holds = (type) => status?.conditions?.some((it) => it.type === type && it.status === "True");
    const ready = status?.conditions?.find(({ type }) => type === "Ready");
    const ran = holds("Ready")
      ? "ready"
      : holds("Stalled")
        ? "stalled"
        : ready?.reason === "NoLid"
          ? "waiting"
          : "failed";
    const isPaused = metadata.annotations?.["trimtab.dev/paused"];
    const isRun = ready?.observedGeneration === metadata.generation;
    const state = metadata.deletionTimestamp ? "deleting" : isPaused ? "paused" : isRun ? ran : "not yet run";
    return { name: metadata.name, shard: metadata.labels?.[SHARD] ?? "default", state };
  });
}

/** What a person sees in the list of objects, at one moment. */
const onPage = (page) =>
  page.evaluate(() => ({
    isLive: [...document.querySelectorAll("header [role=status]")].some(
      (it) => it.innerText.trim() === "Live",
    ),
    alerts: [...document.querySelectorAll("[role=alert]")].map((it) => it.innerText).join("\n"),
    total: Number(/(\d+) objects?/.exec(document.querySelector("main").innerText)?.[1] ?? 0),
    rows: [...document.querySelectorAll("[role=row][data-object]")].map((row) => ({
      name: row.dataset.object.split("/")[1],
      state: row.dataset.state,
      isOld: /as of|as last known/.test(row.innerText),
    })),
  }));

/** Waits until the page agrees with kubectl, except that it marks every object of the shards that are `out`. */
function agrees(page, out = [], description = "the page to agree with kubectl") {
  const line = ({ name, state }) => `${name} ${state}`;
  let truth;
  return waitFor(
    async () => {
      const { isLive, alerts, total, rows } = await onPage(page);
      truth = await inCluster();
      const vouched = truth.filter(({ shard }) => !out.includes(shard));
      expect(
        rows
          .filter(({ isOld }) => !isOld)
          .map(line)
          .sort(),
      ).toEqual(vouched.map(line).sort());
      expect(new Set(rows.map(({ name }) => name)).size, "rows of different objects").toBe(rows.length);
      expect(total).toBe(rows.length);
      expect(isLive).toBe(out.length === 0);
      for (const shard of SHARDS)
        expect(alerts.includes(`Shard ${shard} `), alerts).toBe(out.includes(shard));
      if (out.length === 0) expect(rows.filter(({ isOld }) => isOld)).toEqual([]);
      return rows;
    },
    { ...PATIENT, interval: { milliseconds: 250 }, description },
  );
}

test("one page shows every object once, follows a leader's death, and has its runs again when it returns", async () => {
  await Promise.all([
    fleet.jar("jam"),
    fleet.jar("salt", { mode: "waiting" }),
    fleet.jar("tea", { shard: "b" }),
    fleet.jar("rice", { shard: "b" }),
  ]);
  const { page, command } = await open("objects");
  expect(await agrees(page)).toHaveLength(4);
  const runsOf = async (name) =>
    (await trimtab(`logs jar/${name} --outcome ready --no-follow --json ${fleet.flags}`))
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const [early] = await runsOf("tea");
  expect(fleet.pods("b")).toContain(early.pod);

  // With the standby frozen, nobody takes over until the test has looked.
  const standby = fleet.pods("b").find((pod) => pod !== early.pod);
  fleet.signal(standby, "SIGSTOP");
  await fleet.kill(early.pod);
  expect(await agrees(page, ["b"])).toContainEqual({ name: "tea", state: "ready", isOld: true });
  await fleet.jar("tea", { shard: "b", mode: "stalled" });
  fleet.signal(standby, "SIGCONT");
  expect(await agrees(page)).toContainEqual({ name: "tea", state: "stalled", isOld: false });

  const why = await attempt(`why jar/rice ${fleet.flags}`);
  expect(why).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/is ready.*took over/s),
    stderr: expect.stringContaining(early.pod),
  });

  // Loaded anew, the page can have the old run only from the Pod's own disk.
  await page.evaluate((id) => (location.hash = `#/runs/${id}`), early.run.id);
  await page.reload();
  await fleet.restart(early.pod);
  await see(page.getByRole("main").getByText(describeCause(early.causes[0], early.run.object)));
  expect(JSON.parse(await trimtab(`record ${early.run.id} --json ${fleet.flags}`))).toMatchObject({
    record: { run: early.run },
  });

  fleet.crashAt("jam");
  await fleet.jar("jam", { size: 1 });
  await fleet.restart(await fleet.ended());
  await page.evaluate(() => (location.hash = "#/"));
  await page.reload();
  await see(page.getByRole("main").getByText(/The jar has burst/));
  await waitFor(async () => {
    const log = await trimtab(`logs --level error --no-follow ${fleet.flags}`);
    return expect(log).toMatch(/RangeError: The jar has burst.*operator\.js:\d+.*Jar .*jam/s) ?? true;
  }, PATIENT);

  command.child.kill("SIGINT");
  expect(await command.ended).toMatchObject({ code: 0 });
  await see(page.getByRole("alert"));
}, 400_000);

const SEED = Number(process.env.TRIMTAB_SEED ?? 21);
const ROUNDS = Number(process.env.TRIMTAB_ROUNDS ?? 1);
const TROUBLES = ["kill", "freeze", "replace", "cut off"];

test(
  `through random changes, outages and handovers, the page agrees with kubectl or says that it is old (seed ${SEED})`,
  async () => {
    const name = fc.constantFrom("a", "b", "c", "d", "e", "f");
    const shard = fc.constantFrom(...SHARDS);
    const mode = fc.constantFrom("ready", "waiting", "failed", "stalled");
    const kind = fc.constantFrom("edit", "edit", "edit", "delete", "hold", "pause", "move");
    const changes = fc.array(fc.record({ kind, name, shard, mode }), { minLength: 3, maxLength: 3 });
    const steps = fc.tuple(...TROUBLES.map(() => fc.record({ shard, before: changes, during: changes })));
    const order = fc.shuffledSubarray(TROUBLES, { minLength: TROUBLES.length });
    const rounds = fc.sample(fc.tuple(order, steps), { seed: SEED, numRuns: ROUNDS, unbiased: true });

    async function change({ kind, name, shard, mode }, out) {
      const jar = await plane.client.get(Jar, name, { namespace });
      if (!jar) return fleet.jar(name, { shard, mode });
      const { deletionTimestamp, annotations, labels } = jar.metadata;
      const own = labels?.[SHARD] ?? "default";
      const isPaused = annotations?.["trimtab.dev/paused"];
      if (kind === "delete" || deletionTimestamp) return remove(name);
      if (kind === "pause" || isPaused)
        return patch(name, { annotations: { "trimtab.dev/paused": isPaused ? null : "true" } });
      if (kind !== "hold")
        return fleet.jar(name, { shard: kind === "move" && out.length === 0 ? shard : own, mode });
      await patch(name, { finalizers: ["example.com/theirs"] });
      return plane.client.delete(Jar, name, { namespace });
    }

    /** Makes a trouble. It gives the shards that this puts out, and the way to end it. */
    async function begin(trouble, shard) {
      const leader = await fleet.leader(shard);
      const standby = fleet.pods(shard).find((pod) => pod !== leader);
      if (trouble === "replace") return fleet.replace(leader).then(() => ({ out: [], end() {} }));
      if (trouble === "cut off") {
        const refusal = fleet.proxy.refuseConnections();
        return { out: SHARDS, end: () => refusal.clear() };
      }
      fleet.signal(standby, "SIGSTOP");
      if (trouble === "kill") await fleet.kill(leader);
      else fleet.signal(leader, "SIGSTOP");
      async function end() {
        fleet.signal(standby, "SIGCONT");
        await fleet.leader(shard, leader);
        if (trouble === "kill") await fleet.restart(leader);
        else fleet.signal(leader, "SIGCONT");
      }
      return { out: [shard], end };
    }

    const { page } = await open("objects");
    const told = [];
    const check = (step, out = []) =>
      agrees(page, out, `the page to agree after:\n${told.concat(JSON.stringify(step)).join("\n")}\n`).then(
        () => told.push(JSON.stringify(step)),
      );
    for (const [troubles, steps] of rounds) {
      for (const [index, { shard, before, during }] of steps.entries()) {
        for (const step of before) await change(step, []).then(() => check(step));
        const { out, end } = await begin(troubles[index], shard);
        await check([troubles[index], shard], out);
        for (const step of during) await change(step, out).then(() => check(step, out));
        await end();
        await check("its end");
      }
    }
  },
  ROUNDS * 400_000,
);
