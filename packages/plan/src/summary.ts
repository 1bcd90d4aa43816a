// From the accounts of all objects to the answer. No I/O.
import type { OperatorDescription } from "@trimtab/core/description";
import { type Pacing, type Plan, type PlannedWrite, VERDICTS } from "@trimtab/protocol/plan";
import { describeObject } from "@trimtab/protocol/record";
import { describeCount, describeList } from "@trimtab/protocol/wording";
import type { Account } from "./account.ts";
import { grouped } from "./groups.ts";

type Controllers = OperatorDescription["controllers"];

/** The parts of a plan that tell of its objects. */
export function summarize(
  accounts: readonly Account[],
  controllers: Controllers,
  shards: number,
): Pick<Plan, "summary" | "groups" | "objects" | "pacing" | "unknowns"> {
  const found = accounts.map((account) => ({ account, finding: account.finding }));
  const findings = found.flatMap(({ finding }) => finding ?? []);
  const counts = VERDICTS.map((verdict) => [
    verdict,
    findings.filter(({ verdicts }) => verdicts.includes(verdict)).length,
  ]);
  const summary = {
    ...(Object.fromEntries(counts) as Record<(typeof VERDICTS)[number], number>),
    nothing: accounts.length - findings.length,
    total: accounts.length,
  };
  const restarts = found.flatMap(({ account: { controller, pacedBy }, finding }) => {
    const writes = finding?.writes.filter(({ restarts }) => restarts) ?? [];
    // A run that waits its turn ends there, so its first restart decides, unless the turn is its parent's.
    // A Job is a task, and no rollout holds it back.
    const first = writes.find(({ target }) => target.kind !== "Job");
    const waits = first && finding?.handler === "reconcile" && (pacedBy !== controller || canWait(first));
    const pacer = waits ? pacedBy : undefined;
    return writes.length > 0 ? [{ controller: pacer ?? controller, isPaced: pacer !== undefined }] : [];
  });
  const pacing = controllers.flatMap(({ name, rollout }): Pacing[] => {
    const own = restarts.filter(({ controller }) => controller === name);
    const paced = own.filter(({ isPaced }) => isPaced).length;
    const spread = rollout && { atOnce: rollout.atOnce, ...(shards > 1 && { shards }) };
    return own.length > 0 ? [{ controller: name, ...spread, paced, immediate: own.length - paced }] : [];
  });
  const waiting = found
    .filter(({ account, finding }) => !finding && account.end)
    .map(({ account }) => account);
  return {
    summary,
    ...grouped(findings, (name) => kindsOf(name, controllers)),
    pacing,
    unknowns: waitsOf(waiting),
  };
}

// Whether a rollout holds back a restart. Of the writes through `ctx.client`, it looks only at those of Pods.
function canWait({ call, target }: PlannedWrite): boolean {
  return call !== "client" || target.kind === "Pod";
}

// These are in no group, since nothing happens to them so far.
function waitsOf(waiting: readonly Account[]): string[] {
  const reasons = new Set(waiting.map(({ end }) => end?.reason));
  return [...reasons].map((reason) => {
    const names = waiting
      .filter(({ end }) => end?.reason === reason)
      .map(({ object }) => describeObject(object));
    return (
      `For ${describeCount(names.length, "object")} that nothing happens to, the handler stops at a wait (${reason}), ` +
      `and what follows it is not known: ${describeList(names.sort())}.`
    );
  });
}

// The plural, with the capitals of the kind: `NetworkPolicies`.
function kindsOf(controller: string, controllers: Controllers): string {
  const { kind = "", plural = "" } = controllers.find(({ name }) => name === controller)?.kind ?? {};
  return [...plural]
    .map((letter, index) => (kind[index]?.toLowerCase() === letter ? kind[index] : letter))
    .join("");
}
