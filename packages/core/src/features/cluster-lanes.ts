// A cluster that is slow or down must not fill a controller's slots with runs that wait for it. So a run that reaches
// another cluster gives up its slot, and takes one of that cluster's own. An object that is known to need one waits for
// it before its run begins.
import { isRemote } from "@trimtab/protocol/record";
import { keyOf, parseKey } from "../cache/key.ts";
import { inventoryOf } from "../children/inventory.ts";
import type { ControllerHooks } from "../controller/hooks.ts";
import type { Feature, Loop } from "../controller/loop.ts";
import { endJob, type Job, Queue } from "../queue/queue.ts";

/** It must be a controller's last feature, since the others would be asked about a job that it has kept waiting. */
export const clusterLanes: Feature = (loop) =>
  loop.host.definition.clusters.includes("secret") ? new Lanes(loop) : {};

/** One job's way through the lanes. */
interface Turn {
  readonly job: Job;
  /** All that it is known to need. Objects that need the same ones share a lane. */
  readonly clusters: Set<string>;
  admitted?: Promise<void>;
  admit?: (slot: Job) => void;
  leave?: () => void;
}

class Lanes implements ControllerHooks {
  readonly #loop: Loop;
  readonly #lanes = new Map<string, Queue>();
  readonly #turns = new Map<string, Turn>();

  constructor(loop: Loop) {
    this.#loop = loop;
  }

  intercept(given: Job): boolean {
    const { key } = given;
    if (this.#turns.get(key)?.job === given) return false;
    const finish: Job["finish"] = (ending) => {
      this.#turns.delete(key);
      turn.leave?.();
      return given.finish(ending);
    };
    const turn: Turn = { job: { ...given, finish }, clusters: new Set() };
    this.#turns.set(key, turn);
    const latest = this.#loop.selection.matching.get(key);
    const entries = latest ? inventoryOf({ identity: this.#loop.host.identity, subject: { latest } }) : [];
    const admitted = this.#enter(
      turn,
      entries.flatMap(({ cluster }) => cluster ?? []),
    );
    if (admitted) void admitted.then(() => this.#loop.take(turn.job));
    else this.#loop.take(turn.job);
    return true;
  }

  run: ControllerHooks["run"] = (run) => {
    const turn = this.#turns.get(keyOf(run.subject.latest));
    return turn ? { reaching: async (cluster) => this.#enter(turn, [cluster]) } : {};
  };

  #enter(turn: Turn, clusters: readonly string[]): Promise<void> | undefined {
    const { key, causes } = turn.job;
    const further = clusters.filter((name) => isRemote(name) && !turn.clusters.has(name));
    // A run that has timed out may still get here.
    if (further.length === 0 || this.#turns.get(key) !== turn) return turn.admitted;
    for (const name of further) turn.clusters.add(name);
    turn.job.vacate();
    turn.leave?.();

    const id = [parseKey(key).namespace, ...[...turn.clusters].sort()].join(" ");
    const lane = this.#laneOf(id);
    return (turn.admitted = new Promise((resolve) => {
      let taken: Job | undefined;
      turn.admit = (slot) => {
        taken = slot;
        resolve();
      };
      turn.leave = () => {
        if (taken) endJob(taken);
        else lane.forget(key);
        if (lane.size === 0) this.#lanes.delete(id);
        resolve();
      };
      for (const cause of causes) lane.add(key, cause);
    }));
  }

  #laneOf(id: string): Queue {
    const { clock, definition } = this.#loop.host;
    const { concurrency, backoff } = definition;
    const run = (slot: Job): void => this.#turns.get(slot.key)?.admit?.(slot);
    const lane = this.#lanes.get(id) ?? new Queue({ clock, concurrency, backoff, run });
    this.#lanes.set(id, lane);
    lane.open();
    return lane;
  }
}
