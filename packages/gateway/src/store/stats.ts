import type { Sample } from "@trimtab/protocol/messages";
import type { RunOutcome } from "@trimtab/protocol/record";

type Second = { -readonly [Field in keyof Sample]: Sample[Field] };

const SPAN = 300_000;

/** One controller's counts for each second of the last five minutes. */
export class Stats {
  /** Only the seconds in which something happened, each with the depth of the queue as it began. */
  readonly #seconds: { sample: Second; depthBefore: number }[] = [];
  #depth = 0;

  run(time: number, outcome: RunOutcome, duration: number): void {
    const sample = this.#at(time);
    sample.runs++;
    if (outcome === "failed" || outcome === "stalled") sample.errors++;
    sample.totalDuration += duration;
    sample.maxDuration = Math.max(sample.maxDuration, duration);
  }

  queue(time: number, waiting: number): void {
    const sample = this.#at(time);
    sample.waiting = Math.max(sample.waiting, waiting);
    this.#depth = waiting;
  }

  /** Every second from `since` to `now`, within the span. */
  samples(since: number, now: number): Sample[] {
    const samples: Sample[] = [];
    let index = 0;
    for (let time = secondOf(Math.max(since, now - SPAN + 1000)); time <= now; time += 1000) {
      while ((this.#seconds[index]?.sample.time ?? Infinity) < time) index++;
      const next = this.#seconds[index];
      samples.push(next?.sample.time === time ? next.sample : idle(time, next?.depthBefore ?? this.#depth));
    }
    return samples;
  }

  #at(time: number): Second {
    const last = this.#seconds.at(-1)?.sample;
    // A clock that was set back counts into the last second.
    if (last && last.time >= secondOf(time)) return last;
    const sample = idle(secondOf(time), this.#depth);
    this.#seconds.push({ sample, depthBefore: this.#depth });
    if (this.#seconds.length > SPAN / 1000) this.#seconds.shift();
    return sample;
  }
}

function secondOf(time: number): number {
  return time - (time % 1000);
}

function idle(time: number, waiting: number): Second {
  return { time, runs: 0, errors: 0, totalDuration: 0, maxDuration: 0, waiting };
}
