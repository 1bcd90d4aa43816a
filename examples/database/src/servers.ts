// Who is primary is asked of the servers, so no crash or restore can make it untrue.
import { type Context, isReady, type Kind, readiness } from "trimtab";
import { Pod, type StatefulSet } from "trimtab/kinds";
import { INSPECT, PROMOTE, STEP_DOWN } from "./postgres.ts";

type Ctx = Context<Kind, never, typeof Pod>;
type Server = Awaited<ReturnType<typeof inspect>>;

/** Asks a server how it is. One that does not answer has no role. */
export async function inspect(name: string, ctx: Ctx) {
  const pod = await ctx.get(Pod, name);
  const answer = isReady(pod) ? await ctx.exec(name, INSPECT, { allowFailure: true }) : undefined;
  const [role, position, replicas] = answer?.stdout.trim().split("|") ?? [];
  const revision = pod?.metadata.labels?.["controller-revision-hash"];
  const isStuck = pod && (pod.status?.phase === "Pending" || readiness(pod).state === "failed");
  return { name, revision, isStuck, role, position: Number(position), replicas: Number(replicas) };
}

/** Names the primary. One is promoted only if every server says that it is a replica. */
export async function elect(servers: Server[], former: string | undefined, ctx: Ctx) {
  const primaries = servers.filter(({ role }) => role === "primary");
  if (primaries.length === 1) return primaries[0]?.name;
  if (!servers.every(({ role }) => role === "replica")) return undefined;
  const furthest = servers.filter((it) => servers.every(({ position }) => it.position >= position));
  const best = furthest.find(({ name }) => name !== former) ?? furthest[0];
  if (best) await ctx.exec(best.name, PROMOTE);
  return best?.name;
}

/** Takes one step: the replicas restart in turn, the primary steps down, and it restarts as a replica. */
export async function upgrade(set: StatefulSet, servers: Server[], ctx: Ctx) {
  const wait = (reason: string, message: string) => ctx.wait(reason, message, { retryAfter: { seconds: 1 } });
  const restart = async ({ name }: Server) => {
    await ctx.client.delete(Pod, name, { namespace: set.metadata.namespace });
    return wait("Restarting", `${name} is restarting`);
  };
  const outdated = servers.filter(({ revision }) => revision !== set.status?.updateRevision);
  const stuck = outdated.find(({ isStuck }) => isStuck);
  if (stuck) return restart(stuck); // The new version may be what mends it.
  if (servers.some(({ role }) => !role)) return wait("Starting", "Not every server is ready");
  const primary = servers.find(({ role, replicas }) => role === "primary" && replicas >= servers.length - 1);
  if (!primary) return wait("Replicating", "Not every server streams from one primary");

  const next = outdated.find((it) => it !== primary) ?? outdated[0];
  if (!next) return ctx.prune();
  if (next !== primary || servers.length === 1) return restart(next);
  await ctx.exec(primary.name, STEP_DOWN, { allowFailure: true }); // It may end along with its container.
  return wait("SwitchingOver", `${primary.name} is stepping down`);
}
