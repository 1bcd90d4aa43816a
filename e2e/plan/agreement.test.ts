// A plan's writes are those that then happen, planning leaves etcd as it is, and a plan of what runs is empty.
import { once } from "node:events";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { readObjects } from "@trimtab/crd/input";
import { plan } from "trimtab/testing";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import backstage from "../../examples/backstage/src/operator.ts";
import dns from "../../examples/dns/src/operator.ts";
import { RecordService } from "../../examples/dns/src/service/records.ts";
import minicluster from "../../examples/minicluster/src/operator.ts";
import website from "../../examples/website/src/operator.ts";
import { scratchFolder } from "../replay/agreement.ts";
import { expectEmptyPlan, expectPlanToHold, runUntilRest, startStillPlane } from "./agreement.ts";
import { Part, Widget } from "./resources.ts";
import { childrenOf, operatorOf, versionsOf } from "./versions.ts";

const root = join(import.meta.dirname, "../..");
const examples = { website, backstage, minicluster, dns };
const plane = await startStillPlane([
  Widget,
  Part,
  ...Object.values(examples).flatMap(({ resources }) => resources),
]);
afterAll(() => plane.stop());

// Others can be asked for, as with PLAN_SEEDS=1-300.
const SEEDS = (process.env.PLAN_SEEDS ?? "1-6,18,19").split(",").flatMap((range) => {
  const [from, to = from] = range.split("-").map(Number);
  return Array.from({ length: to - from + 1 }, (_, index) => from + index);
});

test.each(SEEDS)("the plan of seeded code change %i comes true", async (seed) => {
  const [before, after] = versionsOf(seed);
  const namespace = await plane.namespace();
  await plane.client.create(Widget, { metadata: { name: "db" }, spec: {} }, { namespace });
  await expectPlanToHold(plane, operatorOf(before), namespace, ["Widget/db"]);
  await expectEmptyPlan(plane, operatorOf(before), namespace);
  const planned = await expectPlanToHold(plane, operatorOf(after), namespace, ["Widget/db"]);
  expect(JSON.stringify(planned)).not.toMatch(
    new RegExp(`(first|second)-password|${btoa("first-password")}`),
  );
});

test.each(SEEDS)("the plan of seeded takeover %i comes true", async (seed) => {
  const [before, after] = versionsOf(seed);
  const namespace = await plane.namespace();
  const metadata = { name: "db", finalizers: ["old.example.com/cleanup"] };
  const owner = await plane.client.create(Widget, { metadata, spec: {} }, { namespace });
  const { apiVersion, kind } = Widget;
  const ownerReferences = [{ apiVersion, kind, name: "db", uid: owner.metadata.uid, controller: true }];
  for (const [childKind, body] of childrenOf({ ...before, part: undefined }, "db")) {
    const child = { ...body, metadata: { ...body.metadata, ownerReferences } };
    await plane.client.create(childKind, child, { namespace, fieldManager: "manager" });
  }
  const takeOver = { fieldManagers: ["manager"], finalizers: metadata.finalizers };
  const { summary } = await expectPlanToHold(plane, operatorOf(after, { takeOver }), namespace, [
    "Widget/db",
  ]);
  expect(summary.nothing).toBe(0);
});

async function edited(example, file, from, to) {
  const folder = scratchFolder();
  cpSync(join(root, "examples", example), folder, {
    recursive: true,
    filter: (path) => !path.endsWith("node_modules"),
  });
  symlinkSync(join(root, "node_modules"), join(folder, "node_modules"));
  const text = readFileSync(join(folder, file), "utf8");
  expect(text).toContain(from);
  writeFileSync(join(folder, file), text.replace(from, to));
  return (await import(join(folder, "src/operator.ts"))).default;
}

const manifestsOf = (example, sample) =>
  readObjects(readFileSync(join(root, `examples/${example}/samples/${sample}.yaml`))).map(
    ({ value }) => value,
  );

test.each([
  {
    example: "website",
    sample: "hello",
    name: "Website/hello",
    change: ["src/operator.ts", "nginx:1.29-alpine", "nginx:1.30-alpine"],
    group: { title: "image 1.29-alpine → 1.30-alpine", verdicts: ["restart"] },
  },
  {
    example: "backstage",
    sample: "portal",
    name: "Backstage/portal",
    change: ["defaults/database.yaml", "postgres:17-alpine", "postgres:18-alpine"],
    group: { title: "image 17-alpine → 18-alpine", verdicts: ["restart"] },
  },
  {
    example: "minicluster",
    sample: "elastic",
    name: "MiniCluster/elastic",
    change: ["src/children.ts", '"OnFailure"', '"Never"'],
    group: { title: "Job recreated", verdicts: ["delete"] },
  },
])("the plans of the $example example come true", async ({ example, sample, name, change, group }) => {
  const namespace = await plane.namespace();
  const operator = examples[example];
  const edits = manifestsOf(example, sample);
  if (example === "minicluster") {
    // Its webhook must be there to take the sample.
    const create = async () =>
      void (await plane.kubectl(["apply", "-n", namespace, "-f", "-"], { input: edits[0] }));
    await runUntilRest(plane, operator, namespace, [name], create);
  } else {
    const first = await expectPlanToHold(plane, operator, namespace, [name], { edits });
    expect(first.edits.map(({ effect }) => effect)).toEqual(edits.map(() => "created"));
  }
  await expectEmptyPlan(plane, operator, namespace);
  const { groups } = await expectPlanToHold(plane, await edited(example, ...change), namespace, [name]);
  expect(groups.map(({ title, example: { verdicts } }) => ({ title, verdicts }))).toEqual([group]);
});

test("the plans of the dns example come true, and never reach its service", async () => {
  const service = new RecordService(0);
  service.addAccount("sample-token");
  let calls = 0;
  const server = createServer((request, response) => (calls++, void service.handle(request, response)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => (vi.unstubAllEnvs(), server.close().closeAllConnections()));
  vi.stubEnv("DNS_SERVICE_URL", `http://127.0.0.1:${server.address().port}`);
  const namespace = await plane.namespace();
  const edits = [...manifestsOf("dns", "credentials"), manifestsOf("dns", "records")[0]];

  const first = await plan(plane, dns, { namespace, edits });
  expect(calls).toBe(0);
  for (const input of edits) await plane.kubectl(["apply", "-n", namespace, "-f", "-"], { input });
  const [record] = await runUntilRest(plane, dns, namespace, ["DnsRecord/shop"]);
  const outline = (writes) =>
    writes.filter(({ call }) => call !== "status").map(({ call, target }) => [call, target.kind]);
  expect(outline(first.objects[0].writes)).toEqual(outline(record.writes));
  expect(outline(record.writes)).toContainEqual(["hold", "Secret"]);

  calls = 0;
  await expectEmptyPlan(plane, dns, namespace);
  expect(calls).toBe(0);
  const next = await edited(
    "dns",
    "src/operator.ts",
    "writes: [Secret],",
    'writes: [Secret], finalizer: "example.com/dns",',
  );
  const { groups } = await expectPlanToHold(plane, next, namespace, ["DnsRecord/shop"]);
  expect(groups.map(({ title }) => title)).toEqual([
    "DnsRecord metadata.finalizers[1] set to example.com/dns",
  ]);
});
