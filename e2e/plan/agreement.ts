// Holds a plan against what the same code then really does.
import { readdirSync, readFileSync } from "node:fs";
import { once } from "node:events";
import { request } from "node:https";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { formatPath } from "@trimtab/protocol/record";
import { plan, startControlPlane, waitFor } from "trimtab/testing";
import { expect } from "vitest";

const silent = () => undefined;
// The server makes these up anew for each request.
const INVENTED = /^(uid|resourceVersion|creationTimestamp|lastTransitionTime|clusterIPs?|.*controller-uid)$/;

/** With no controllers and no node, nothing but the test and its operators ever writes. */
export const startStillPlane = (crds) =>
  startControlPlane({ crds, controllers: false, simulatedNode: false });

/** Each key in etcd with the revision that last wrote it, less the Leases by which the API server tells that it lives. */
export async function contentOfEtcd({ folder }) {
  const port = readdirSync(folder).flatMap((name) => /^etcd-(\d+)$/.exec(name)?.[1] ?? [])[0];
  const [ca, cert, key] = ["etcd-ca.crt", "etcd.crt", "etcd.key"].map((name) =>
    readFileSync(join(folder, name)),
  );
  const asked = request(`https://127.0.0.1:${port}/v3/kv/range`, {
    method: "POST",
    ca,
    cert,
    key,
    agent: false,
  });
  asked.end(JSON.stringify({ key: btoa("/registry/"), range_end: btoa("/registry0"), keys_only: true }));
  const { kvs } = await json((await once(asked, "response"))[0]);
  const keys = kvs.map((entry) => `${atob(entry.key)} ${entry.mod_revision}`);
  expect(keys.length).toBeGreaterThan(100);
  return keys.filter((each) => !/^\/registry\/(masterleases|leases\/kube-system\/apiserver-)/.test(each));
}

/** Runs an operator until each of `names` has had a run and nothing is due, and gives the records. */
export async function runUntilRest(plane, operator, namespace, names, meanwhile = async () => {}) {
  const records = [];
  let open = 0;
  const note = (event) => {
    if (event.type === "run-started") open++;
    if (event.type !== "run-ended") return;
    open--;
    records.push(event.record);
  };
  await operator.start({
    kubeconfig: plane.kubeconfig,
    namespaces: [namespace],
    logger: { debug: silent, info: silent, warn: silent, error: silent },
    plugins: [{ name: "records", start: (host) => void host.subscribe(note) }],
  });
  try {
    await operator.ready();
    await meanwhile();
    const isThrough = (name) => {
      const last = records.findLast(({ run }) => `${run.object.kind}/${run.object.name}` === name);
      return last && last.outcome !== "conflict" && last.next?.delay !== 0;
    };
    await waitFor(() => open === 0 && names.every(isThrough) && isObserved(records), {
      description: `runs of ${names}`,
    });
  } finally {
    await operator.stop();
  }
  return records;
}

// A run that has written another controller's object is followed by a run of that one.
function isObserved(records) {
  return records.every(({ writes }) =>
    writes.every(
      ({ target, outcome, effect, result, call }) =>
        call !== "apply" ||
        outcome !== "written" ||
        effect === "deleted" ||
        target.kind !== "Part" ||
        records.some(
          ({ object }) =>
            object.metadata.uid === result.metadata.uid &&
            object.metadata.generation >= result.metadata.generation,
        ),
    ),
  );
}

/** Plans, sees that etcd is as it was, runs the operator, and compares. Gives the plan. */
export async function expectPlanToHold(plane, operator, namespace, names, options = {}) {
  const before = await contentOfEtcd(plane);
  const planned = await plan(plane, operator, { namespace, ...options });
  expect(await contentOfEtcd(plane)).toEqual(before);
  expect(planned.incomplete).toBeUndefined();
  expect(planned.objects.flatMap(({ writes }) => writes).filter(({ unjudged }) => unjudged)).toEqual([]);

  for (const manifest of options.edits ?? [])
    await plane.kubectl(["apply", "-n", namespace, "-f", "-"], { input: manifest });
  const records = await runUntilRest(plane, operator, namespace, names);
  const subjects = new Set([...records.map(({ run }) => run), ...planned.objects].map(subjectOf));
  for (const subject of subjects) {
    const own = records.filter(({ run }) => subjectOf(run) === subject);
    const isRest = ({ outcome, next }) => outcome !== "ready" && outcome !== "conflict" && next?.delay !== 0;
    const last = own.findIndex(isRest);
    const real = own.slice(0, last < 0 ? undefined : last + 1).flatMap(({ writes }) => writes);
    const told = planned.objects.find((each) => subjectOf(each) === subject);
    const example = told && planned.groups[told.group].example;
    const { writes = [], status = [] } = (example && subjectOf(example) === subject ? example : told) ?? {};
    const happened = real.filter(({ outcome, call }) => outcome === "written" && call !== "event");
    const foretold = writes.filter(({ outcome }) => outcome === "written");
    const ofStatus = ({ call }) => call === "status";
    // Only the garbage collector ends this wait, and a plan supposes that it does.
    const isCut = own[last]?.reason === "Recreating";
    const others = happened.filter((write) => !ofStatus(write));
    // A record has no changes of an object that the cache did not hold. Its result still shows them.
    const unseen = others
      .filter(({ effect, changes }) => effect === "updated" && !changes)
      .map(({ target }) => target.kind);
    const part = isCut ? foretold.slice(0, others.length) : foretold;
    expect(outline(part, unseen), subject).toEqual(outline(others, unseen));
    if (isCut) continue;
    expect(outline(status), subject).toEqual(outline(happened.filter(ofStatus)));
    expect(told?.verdicts.some((it) => it === "refused" || it === "failing") ?? false, subject).toBe(
      own[last]?.outcome === "failed" || own[last]?.outcome === "stalled",
    );
  }
  return planned;
}

/** Expects that an operator which is at rest would do nothing. */
export async function expectEmptyPlan(plane, operator, namespace) {
  const { summary, objects, crds, groups } = await plan(plane, operator, { namespace });
  expect({ objects, crds, groups }).toEqual({ objects: [], crds: [], groups: [] });
  expect(summary.total).toBeGreaterThan(0);
  expect(summary.nothing).toBe(summary.total);
}

const subjectOf = ({ controller, object }) => `${controller} ${object.name}`;

// By target, since applies that are made side by side end in any order.
function outline(writes, unseen = []) {
  const byTarget = {};
  for (const { call, verb, effect, target, changes, result, source } of writes) {
    const fields = (unseen.includes(target.kind) ? undefined : changes)?.filter(
      ({ path }) => !INVENTED.test(String(path.at(-1))),
    );
    (byTarget[`${target.kind} ${target.name}`] ??= []).push({
      call,
      verb,
      effect,
      line: source?.line,
      changes:
        fields &&
        Object.fromEntries(
          fields.map(({ path, before, after }) => [formatPath(path), steady([before, after])]),
        ),
      result: effect === "deleted" ? undefined : steady(result),
    });
  }
  return byTarget;
}

// A uid may also stand in a label or a finalizer, and so in the hash of a body. A record leaves out kubectl's annotation.
function steady(value) {
  const text = JSON.stringify(value ?? null, (key, each) =>
    INVENTED.test(key) || key === "trimtab.dev/applied" ? undefined : each,
  );
  return JSON.parse(
    text.replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, "UID").replace('"annotations":{},', ""),
  );
}
