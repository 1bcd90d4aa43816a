// The schedule of faults. A seed fixes their order, lengths and targets; the machine decides how they interleave.
import { setTimeout as sleep } from "node:timers/promises";
import type { ControlPlane, Fault } from "@trimtab/testing";
import type { Random } from "./random.ts";
import type { Replica } from "./replica.ts";

interface Turn {
  readonly plane: ControlPlane;
  readonly replica: Replica;
  readonly random: Random;
  /** Waits for between so many Leases' time. */
  readonly during: (least: number, most: number) => Promise<void>;
}

function sometimes(fault: Fault, verbs?: readonly string[]) {
  return async ({ replica, random, during }: Turn): Promise<void> => {
    const every = random.pick([2, 3, 5]);
    let count = 0;
    const injected = replica.proxy.inject({
      ...fault,
      match: ({ verb }) => (verbs?.includes(verb) ?? true) && ++count % every === 0,
    });
    await during(0.3, 0.8).finally(() => injected.clear());
  };
}

function replace(signal: "SIGKILL" | "SIGTERM") {
  return async ({ replica, during }: Turn): Promise<void> => {
    await replica.kill(signal);
    await during(0, 0.5);
    replica.start();
  };
}

/** Each kind of fault, by its name. */
export const FAULTS = {
  kill: replace("SIGKILL"),
  terminate: replace("SIGTERM"),
  freeze: ({ replica, during }: Turn) => during(0.5, 1.8).finally(replica.freeze()),
  restart: ({ plane }: Turn) => plane.restartApiServer(),
  async compact({ plane, replica }: Turn) {
    await plane.compactEtcd();
    // The API server's own cache would hide the compaction from an open watch.
    replica.proxy.closeWatches({ status: 410 });
  },
  cut: ({ replica }: Turn) => Promise.resolve(replica.proxy.resetConnections()),
  async silence({ replica, during }: Turn) {
    const silence = replica.proxy.silenceConnections({ includeNew: true });
    await during(0.5, 1.8).finally(() => silence.clear());
  },
  throttle: sometimes({ status: 429, retryAfter: { seconds: 1 } }),
  fail: sometimes({ status: 500 }),
  "lose replies": sometimes({ loseReply: true }, ["create", "patch", "delete"]),
};

/** The name of a kind of fault. */
export type FaultName = keyof typeof FAULTS;

/** What a schedule works on. */
export interface Schedule {
  readonly plane: ControlPlane;
  readonly replicas: readonly Replica[];
  /** One that is never killed, so that its memory can be followed. */
  readonly spared: Replica | undefined;
  readonly random: Random;
  readonly faults: readonly FaultName[];
  readonly seconds: number;
  readonly leaseSeconds: number;
  readonly log: (line: string) => void;
}

// These take a replica out, and come one at a time so that a leader is there for each to meet.
const DEPOSING: readonly FaultName[] = ["kill", "terminate", "freeze", "silence"];

/** Deals rounds in which each fault comes once, in two lanes, until the time is up. The first round is always whole. */
export async function inflict({
  plane,
  replicas,
  spared,
  random,
  faults,
  seconds,
  leaseSeconds,
  log,
}: Schedule): Promise<number> {
  const deadline = Date.now() + seconds * 1000;

  async function lane(names: readonly FaultName[], dealer: Random): Promise<number> {
    let [deck, dealt] = [[] as FaultName[], 0];
    while (dealt < names.length || (names.length > 0 && Date.now() < deadline)) {
      if (deck.length === 0) deck = dealer.shuffle(names);
      const name = deck.pop() as FaultName;
      const own = dealer.fork(++dealt);
      const during = (least: number, most: number) => sleep(own.between(least, most) * leaseSeconds * 1000);
      // A fault tells little while nobody leads, or before the leader is at work.
      for (let waits = 0; waits < leaseSeconds * 25 && !replicas.some((each) => each.seemsToLead); waits++)
        await sleep(100);
      await during(0.2, 0.5);
      const targets = replicas.filter((each) => each !== spared || (name !== "kill" && name !== "terminate"));
      const [anyone, atLeader] = [own.pick(targets), own.chance(0.85)];
      const replica = (atLeader && targets.find((each) => each.seemsToLead)) || anyone;
      log(`${name} ${replica.letter}${replica.seemsToLead ? ", which leads" : ""}`);
      await FAULTS[name]({ plane, replica, random: own, during });
    }
    return dealt;
  }
  const [deposing, others] = await Promise.all([
    lane(
      faults.filter((name) => DEPOSING.includes(name)),
      random.fork("deposing"),
    ),
    lane(
      faults.filter((name) => !DEPOSING.includes(name)),
      random.fork("others"),
    ),
    sleep(seconds * 1000),
  ]);
  return deposing + others;
}
