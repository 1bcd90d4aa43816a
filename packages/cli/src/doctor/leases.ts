// Whether each shard has a leader.
import { describeOperator } from "@trimtab/core/description";
import { type Chain, failed, type Finding, passed, type Installation, unchecked } from "./check.ts";

/** A check for each shard that is meant to run, unless the code elects no leader. */
export async function examineLeases(installation: Installation): Promise<Chain[]> {
  const { operator, fleet } = installation;
  if (describeOperator(operator).leaderElection === false) return [];
  const shards = await fleet.expected();
  // All at once, since each takes up to a Lease's duration. A failure is met again by its check.
  for (const shard of shards) fleet.lease(shard).catch(() => undefined);
  const checks = shards.map((shard) => ({ name: "lease", run: () => checkLease(installation, shard) }));
  return [{ name: "leases", title: `Leases in ${fleet.leaseNamespace}`, checks, areIndependent: true }];
}

async function checkLease({ operator, fleet }: Installation, shard: string): Promise<Finding> {
  const name = fleet.leaseName(shard);
  const deployed = await fleet.deploymentOf(shard);
  if (deployed && !deployed.elects) return passed(`The Deployment ${deployed.name} elects no leader.`);
  const lease = await fleet.lease(shard);
  if (lease.type === "renewed") return passed(`${name} is held by ${lease.holder}, and was seen renewed.`);
  const fix = deployed
    ? `See that a Pod runs, and what its log says: kubectl -n ${fleet.home} logs deployment/${deployed.name}`
    : "Start the operator, or see what its log says. If it is deployed in another namespace, add --namespace.";
  if (lease.type === "stale") {
    return failed(`${name} is held by ${lease.holder}, and was not renewed in ${lease.seconds} s.`, fix);
  }
  if (lease.type === "free") return failed(`${name} was given up, and no replica has taken it.`, fix);
  if (deployed || describeOperator(operator).leaderElection) return failed(`There is no Lease ${name}.`, fix);
  return unchecked(
    `There is no Lease ${name}. The operator elects no leader, as under trimtab dev, or is not deployed here.`,
  );
}
