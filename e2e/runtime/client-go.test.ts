// kube-controller-manager elects its leader with client-go, so it stands in for any operator written in Go.
import { tmpdir } from "node:os";
import { Lease } from "@trimtab/core/kinds";
import { startFaultProxy, waitFor } from "@trimtab/testing";
import { expect, onTestFinished, test } from "vitest";
import { Scratch } from "../../packages/testing/src/process/scratch.ts";
import { plane } from "../support/plane.ts";
import { patiently, stage } from "./stage.ts";

// Both sides give up a renewal after half of their deadline, and client-go exits at the deadline. So that is as
// late as the Lease allows.
const SECONDS = 5;
const DEADLINE = SECONDS * 1000 - 100;

test("an operator and client-go each wait for the other's Lease, and take it over", async () => {
  const s = await stage();
  const start = (timing) => s.start([], { leaderElection: { namespace: s.namespace, ...timing } });
  const lease = async (until) => (await s.until(Lease, "test", ({ spec }) => until(spec))).spec;
  const renewedPast = (time) => lease(({ renewTime }) => Date.parse(renewTime) > time + SECONDS * 1000 + 500);
  const operator = await start({
    leaseDuration: { seconds: SECONDS },
    renewDeadline: { milliseconds: DEADLINE },
    retryPeriod: { milliseconds: 200 },
  });
  const { holderIdentity: ours } = await lease((spec) => spec.holderIdentity);

  const proxy = await startFaultProxy(plane);
  const scratch = new Scratch(tmpdir(), "trimtab-client-go-");
  onTestFinished(() => scratch[Symbol.asyncDispose]().then(() => proxy.stop()));
  const flags = [
    `--kubeconfig=${proxy.kubeconfig}`,
    "--controllers=",
    "--secure-port=0",
    "--leader-elect",
    "--leader-elect-resource-name=test",
    `--leader-elect-resource-namespace=${s.namespace}`,
    `--leader-elect-lease-duration=${SECONDS}s`,
    `--leader-elect-renew-deadline=${DEADLINE}ms`,
    "--leader-elect-retry-period=200ms",
  ];
  const go = scratch.spawn(plane.binaries.controllerManager, flags, {});
  const firstLook = await waitFor(() => {
    if (!go.running) throw new Error(go.output);
    return proxy.requests.find(({ resource }) => resource === "leases");
  }, patiently);
  expect(await renewedPast(firstLook.time)).toMatchObject({ holderIdentity: ours, leaseTransitions: 0 });

  await operator.stop();
  const { holderIdentity: theirs } = await lease(
    (spec) => spec.holderIdentity && spec.holderIdentity !== ours,
  );
  // It waits for as long as the Lease says, whatever its own duration is.
  const successor = await start({ leaseDuration: { hours: 1 } });
  await waitFor(() => s.of("replica").at(-1).replica.leader === theirs);
  expect(await renewedPast(Date.now())).toMatchObject({ holderIdentity: theirs, leaseTransitions: 1 });
  expect(successor.isLeader).toBe(false);

  await go.kill();
  await waitFor(() => successor.isLeader);
  const { identity } = s.of("replica").at(-1).replica;
  expect((await s.get(Lease, "test")).spec).toMatchObject({ holderIdentity: identity, leaseTransitions: 2 });
  s.expectQuietLog();
});
