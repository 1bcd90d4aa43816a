// An operator from one start to its crash or its stop, behind proxies that can cut it off at an exact write.
import { setTimeout as sleep } from "node:timers/promises";
import type { Operator } from "@trimtab/core";
import { describeObject, type OperatorEvent } from "@trimtab/protocol/record";
import type { FaultHandle } from "../proxy/fault.ts";
import { isWrite, type ProxiedRequest } from "../proxy/request.ts";
import type { Site, Sites } from "./sites.ts";

/** Whether a crash comes before the server sees a write, or after it has acted. */
export type Moment = "before" | "after";

/** Hears of each write in order, and says whether to crash at it. */
export type Judge = (write: ProxiedRequest, site: Site) => Moment | undefined;

const quiet = () => undefined;

/** One start of an operator in one namespace. */
export class Life {
  /** When it last did something that was not routine, by `performance.now()`. */
  activeAt = performance.now();
  readonly #operator: Operator;
  readonly #sites: Sites;
  /** What keeps it from being at rest, by controller and uid. A run can outlast its object, and a retry cannot. */
  readonly #running = new Map<string, string>();
  readonly #failing = new Map<string, string>();
  /** Its writes, and its reads too: a hold is released with no run, after reads that a busy server is slow to answer. */
  #requests: ProxiedRequest[] = [];
  readonly #fates = new WeakMap<ProxiedRequest, Moment | undefined>();
  readonly #heldRequests: FaultHandle[] = [];
  readonly #heldReplies: FaultHandle[] = [];
  readonly #refusals: FaultHandle[] = [];
  readonly #judge: Judge;
  #crash: Moment | undefined;
  #isReady = false;

  /** Does not wait until the operator is ready. */
  static async start(sites: Sites, operator: Operator, judge: Judge): Promise<Life> {
    const life = new Life(sites, operator, judge);
    await life.#start();
    return life;
  }

  private constructor(sites: Sites, operator: Operator, judge: Judge) {
    this.#operator = operator;
    this.#sites = sites;
    this.#judge = judge;
    for (const site of sites.all) {
      const { proxy } = site;
      const meets = (moment: Moment) => (request: ProxiedRequest) => this.#fateOf(request, site) === moment;
      this.#heldRequests.push(proxy.inject({ match: meets("before"), hold: "requests" }));
      this.#heldReplies.push(proxy.inject({ match: meets("after"), hold: "replies", loseReply: true }));
      // A refusal is not tried again, so a crashed operator stops at once.
      this.#refusals.push(
        proxy.inject({ match: meets("before"), status: 403, message: "The operator has crashed." }),
      );
    }
  }

  get isReady(): boolean {
    return this.#isReady;
  }

  /** Whether it is cut off, and the server has done all that it will for it. */
  get hasCrashed(): boolean {
    return this.#crash === "before" || this.#heldReplies.some(({ hits }) => hits > 0);
  }

  /** What it has yet to finish, in words. */
  get unfinished(): string | undefined {
    if (this.#crash) return "The operator is being restarted.";
    const [pending] = [...this.#running.values(), ...this.#failing.values()];
    this.#requests = this.#requests.filter(({ open }) => open);
    if (!pending && this.#requests.length > 0) return "A request has no answer yet.";
    return pending ?? (this.#isReady ? undefined : "The operator is not ready. Are its CRDs installed?");
  }

  /** Stops it. After a crash, its runs are aborted before any of them hears an answer. */
  async end(): Promise<void> {
    const stopped = this.#operator.stop();
    // Timers fire in order, so this one comes after the stop's own.
    await sleep(10);
    for (const hold of [...this.#heldRequests, ...this.#heldReplies]) hold.clear();
    await stopped;
    // What it had yet to send must not pass for a request of the next life.
    for (const { proxy } of this.#sites.all) proxy.resetConnections();
    for (const refusal of this.#refusals) refusal.clear();
  }

  async #start(): Promise<void> {
    await this.#operator.start({
      kubeconfig: this.#sites.kubeconfig,
      namespaces: [this.#sites.namespace],
      leaderElection: false,
      drainTimeout: { milliseconds: 0 },
      logger: { debug: quiet, info: quiet, warn: quiet, error: quiet },
      plugins: [
        { name: "crashes", start: (host) => void host.subscribe((it) => this.#hear(it), { details: false }) },
      ],
    });
  }

  // Each fault asks about each request, and the judge must hear of it only once.
  #fateOf(request: ProxiedRequest, site: Site): Moment | undefined {
    if (this.#fates.has(request)) return this.#fates.get(request);
    let fate: Moment | undefined = this.#crash && "before";
    // Events are best effort, and nothing follows from them.
    if (!fate && isWrite(request) && request.resource !== "events") {
      this.activeAt = performance.now();
      this.#requests.push(request);
      // A dry run stores nothing, so a crash at it leaves what one at the next write does.
      if (!request.query.dryRun) fate = this.#crash = this.#judge(request, site);
    }
    if (["get", "list"].includes(request.verb) && !request.subresource) this.#requests.push(request);
    this.#fates.set(request, fate);
    return fate;
  }

  #hear(event: OperatorEvent): void {
    if (event.type === "operator" && event.state === "ready") {
      this.#isReady = true;
      this.activeAt = performance.now();
    }
    if (event.type === "object" && event.state === "gone") {
      this.#failing.delete(`${event.controller} ${event.object.uid}`);
    }
    if (event.type !== "run-started" && event.type !== "run-ended") return;
    const { controller, object } = event.run;
    const key = `${controller} ${object.uid}`;
    this.#running.delete(key);
    this.#failing.delete(key);
    if (event.type === "run-started") {
      this.#running.set(key, `${describeObject(object)} is still running.`);
      if (event.causes.some(({ type }) => type !== "timer" && type !== "resync")) {
        this.activeAt = performance.now();
      }
    } else if (event.next?.cause === "retry") {
      this.#failing.set(key, `${describeObject(object)} keeps failing: ${event.message}`);
    }
  }
}
