// Why what a command shows may be incomplete or old, on standard error.
import { DEFAULT_SHARD, type Mirror, type Outage, type Replica } from "@trimtab/protocol";
import { describeOutage, describeOutageCause, describeTrouble } from "@trimtab/protocol/wording";
import { styled, tell, type Line } from "../terminal/output.ts";

/** One thing that is wrong. It is told again only if its `reason` changes. */
interface Trouble {
  readonly reason: string;
  readonly line: Line;
  readonly end: string;
}

/**
 * Names each outage, and each replica that cannot be reached. Until the mirror is stopped, it goes on to say when
 * they begin and end.
 */
export function tellOutages(mirror: Mirror): void {
  const told = new Map<string, Trouble>();
  function review(): void {
    if (!mirror.loaded) return;
    const troubles = troublesOf(mirror);
    for (const [key, trouble] of troubles) {
      const earlier = told.get(key);
      // A start is how an outage ends, and the end is told.
      if (earlier && [earlier.reason, "starting"].includes(trouble.reason)) continue;
      told.set(key, trouble);
      tell(trouble.line);
    }
    for (const [key, { end }] of told) {
      const replica = mirror.replicas.find(({ pod }) => key === podKey(pod));
      if (troubles.has(key) || (replica && replica.link !== "live")) continue;
      told.delete(key);
      // A Pod or a shard that has been taken away has not come back.
      const hasPods = mirror.replicas.some(({ shard = DEFAULT_SHARD }) =>
        [shardKey(shard), shardKey()].includes(key),
      );
      if (replica || hasPods || key === "roster") tell([styled("green", end)]);
    }
  }
  mirror.onChange(review);
  review();
}

function troublesOf({ outages, replicas, roster }: Mirror): Map<string, Trouble> {
  const troubles = new Map(outages.map((outage) => [shardKey(outage.shard), ofOutage(outage)]));
  for (const replica of replicas) {
    const { pod, link } = replica;
    const isNamed = outages.some((it) => it.replica?.pod === pod && it.reason !== "crashed");
    if (pod !== undefined && !isNamed && (link === "silent" || link === "unreachable"))
      troubles.set(podKey(pod), ofReplica(replica));
  }
  if (roster?.problem) {
    const line = warning("The operator's Pods cannot be listed", roster.problem);
    troubles.set("roster", { reason: "", line, end: "The operator's Pods can be listed again." });
  }
  return troubles;
}

function ofOutage(outage: Outage): Trouble {
  const { reason, shard } = outage;
  return {
    reason,
    line: warning(describeOutage(outage), describeOutageCause(outage, process.cwd())),
    end: `${shard === undefined ? "The operator" : `Shard ${shard}`} is live.`,
  };
}

function ofReplica(replica: Replica): Trouble {
  const { pod, link } = replica;
  const headline = `Pod ${pod} ${link === "silent" ? "does not answer" : "cannot be reached"}`;
  return {
    reason: link,
    line: warning(headline, describeTrouble(replica)),
    end: `Pod ${pod} answers again.`,
  };
}

function warning(headline: string, cause: string | undefined): Line {
  return [styled("yellow", `${headline}.`), cause ? ` ${cause}` : ""];
}

function shardKey(shard = ""): string {
  return `shard ${shard}`;
}

function podKey(pod: string | undefined): string {
  return `pod ${pod}`;
}
