import { expect, test } from "vitest";
import { describeReplica, describeRole } from "./replica.ts";

test.each([
  [{ role: "alone" }, "", "runs alone"],
  [{ role: "alone", shard: "b" }, "shard b", "runs shard b"],
  [{ role: "leader", shard: "b" }, "leader, shard b", "leads shard b"],
  [{ role: "standby", leader: "z" }, "standby", "is a standby. Runs happen on the leader, z"],
  [{ role: "standby" }, "standby", "is a standby. Runs happen on the leader, and none is known yet"],
])("%o is put in words", (fields, role, sentence) => {
  const replica = { identity: "a", ...fields };
  expect([describeRole(replica), describeReplica(replica)]).toEqual([role, `Replica a ${sentence}`]);
});
