export { type BinariesOptions, BinariesUnavailableError, ensureBinaries } from "./binaries/install.ts";
export type { Binaries } from "./binaries/locate.ts";
export { checkRoundTrips, type RoundTripOptions } from "./conversion/round-trips.ts";
export { checkCrashes, type CrashOptions, type CrashReport } from "./crash/crashes.ts";
export type { PodHandlers, SimulatedConnection, SimulatedExec } from "./kubelet/handlers.ts";
export { attachControlPlane, type ControlPlane, type KubectlOptions } from "./plane/control-plane.ts";
export type { CrdSource } from "./plane/crds.ts";
export type { OperatorAccountOptions, PolicyRule, ServiceAccountOptions } from "./plane/service-account.ts";
export { type ControlPlaneOptions, startControlPlane } from "./plane/start.ts";
export { type FaultProxy, type FaultProxyOptions, startFaultProxy } from "./proxy/fault-proxy.ts";
export type { Fault, FaultHandle, Match } from "./proxy/fault.ts";
export type { ProxiedRequest } from "./proxy/request.ts";
export type { ObjectWaitOptions, UntilOptions } from "./wait/object.ts";
export { waitFor, type WaitOptions } from "./wait/wait-for.ts";
export { type Gap, ReplayError } from "./replay/gaps.ts";
export { given, type Given } from "./replay/given.ts";
export type { ReplayOptions } from "./replay/options.ts";
export { replay } from "./replay/replay.ts";
export type { Replayed, ReplayedWrite } from "./replay/result.ts";
export { plan } from "./plan.ts";
export type { PlanOptions } from "@trimtab/plan";
export type {
  Plan,
  PlanGroup,
  PlannedCrd,
  PlannedObject,
  PlannedWrite,
  Verdict,
} from "@trimtab/protocol/plan";
