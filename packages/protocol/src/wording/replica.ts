// Which of an operator's processes is being looked at.
import type { ReplicaInfo } from "../record/index.ts";

/** `leader`, `standby, shard b` or `shard b`. Empty for an operator that is one process. */
export function describeRole(replica: ReplicaInfo | undefined): string {
  const { role = "alone", shard } = replica ?? {};
  return [role !== "alone" && role, shard && `shard ${shard}`].filter(Boolean).join(", ");
}

/** `Replica shop-7d9c_3fa1b2 leads shard b`. */
export function describeReplica({ identity, role, shard, leader }: ReplicaInfo): string {
  const name = `Replica ${identity}`;
  if (role === "alone") return `${name} runs ${shard ? `shard ${shard}` : "alone"}`;
  if (role !== "standby") return `${name} leads${shard ? ` shard ${shard}` : ""}`;
  const where = leader ? `, ${leader}` : ", and none is known yet";
  return `${name} is a standby${shard ? ` of shard ${shard}` : ""}. Runs happen on the leader${where}`;
}
