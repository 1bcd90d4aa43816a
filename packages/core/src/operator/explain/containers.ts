// What a container's status says is wrong with it. No I/O.
import type { Event } from "../../kinds/control-plane.ts";
import type { Pod } from "../../kinds/core.ts";
import { type Finding, quote } from "./finding.ts";
import { happenedSince } from "./kube-events.ts";

type Status = NonNullable<NonNullable<Pod["status"]>["containerStatuses"]>[number];
type Spec = NonNullable<Pod["spec"]>["containers"][number];
type Ended = NonNullable<NonNullable<Status["state"]>["terminated"]>;

/** What a Pod's own status shows. */
export interface Symptom extends Finding {
  /** Equal for Pods that are in the same state. */
  readonly key: string;
  /** Says more from the Pod's Events, the latest first. Absent if they would add nothing. */
  readonly refine?: ((events: readonly Event[]) => Finding | undefined) | undefined;
  /** Whether it may be waiting for one of its claims. */
  readonly awaitsClaims?: boolean;
}

const PULL_FAILURES = new Set<unknown>([
  "ErrImagePull",
  "ImagePullBackOff",
  "InvalidImageName",
  "ErrImageNeverPull",
]);
const NOT_YET_CREATED = new Set<unknown>([undefined, "ContainerCreating", "PodInitializing"]);
// How a process ends that the kubelet has told to stop.
const WHEN_STOPPED = new Set<unknown>([0, 137, 143]);
// In milliseconds. Between two crashes a container runs for a moment, and its probe is not to blame for that.
const BETWEEN_CRASHES = 30_000;

/** The trouble of the container that keeps a Pod from being ready, if one has been tried. */
export function containerSymptom(pod: Pod, now: number): Symptom | undefined {
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  const { initContainers = [], containers = [], restartPolicy } = pod.spec ?? {};
  const symptoms = [...initContainerStatuses, ...containerStatuses].flatMap((status) => {
    const init = initContainers.find(({ name }) => name === status.name);
    const spec = init ?? containers.find(({ name }) => name === status.name);
    const isService = init ? init.restartPolicy === "Always" : restartPolicy === "Always";
    const hasCompleted = status.state?.terminated?.exitCode === 0 && !isService;
    if (!spec || status.ready || hasCompleted) return [];
    const isStep = init !== undefined && !isService;
    return new Container(pod, spec, status, isStep).symptom(now) ?? [];
  });
  // One container's probe often fails because another is down.
  return symptoms.find(({ key }) => !key.startsWith("running")) ?? symptoms[0];
}

class Container {
  readonly #pod: Pod;
  readonly #spec: Spec;
  readonly #status: Status;
  /** Whether it is an init container that must end before the others start. */
  readonly #isStep: boolean;
  readonly #title: string;

  constructor(pod: Pod, spec: Spec, status: Status, isStep: boolean) {
    this.#pod = pod;
    this.#spec = spec;
    this.#status = status;
    this.#isStep = isStep;
    this.#title = `${isStep ? "Init container" : "Container"} ${spec.name}`;
  }

  symptom(now: number): Symptom | undefined {
    const { state: { waiting, running, terminated } = {}, lastState } = this.#status;
    const last = lastState?.terminated;
    if (terminated) return this.#ended(terminated, false);
    if (running) {
      const isFresh = now - Date.parse(running.startedAt ?? "") < BETWEEN_CRASHES;
      return last && isFresh ? this.#ended(last, true) : this.#running(running.startedAt);
    }
    if (PULL_FAILURES.has(waiting?.reason)) return this.#unpulled(waiting?.message);
    if (waiting?.reason === "CrashLoopBackOff" && last) return this.#ended(last, true);
    return NOT_YET_CREATED.has(waiting?.reason)
      ? undefined
      : this.#unstarted(waiting?.reason, waiting?.message);
  }

  #unpulled(said: string | undefined): Symptom {
    const { name, image } = this.#spec;
    const what = `${this.#title} cannot pull its image ${image}`;
    // While it backs off, an older kubelet leaves the registry's answer out of the status.
    const reason = said?.replace(/^Back-off pulling image "[^"]*"(: )?(ErrImagePull: )?/, "");
    const refine: Symptom["refine"] = (events) => {
      const start = `Failed to pull image "${image}": `;
      const note = events.find((event) => event.note?.startsWith(start))?.note;
      return note === undefined ? undefined : { message: quote(what, note.slice(start.length)) };
    };
    return {
      key: `image ${name} ${image}`,
      message: quote(what, reason),
      refine: reason ? undefined : refine,
    };
  }

  #unstarted(reason: string | undefined, said: string | undefined): Symptom {
    const key = `${reason} ${this.#spec.name}`;
    const [, type, missing] = /^(secret|configmap) "([^"]+)" not found/.exec(said ?? "") ?? [];
    if (!missing) return { key, message: quote(`${this.#title} cannot start (${reason})`, said) };
    const needed = `${type === "secret" ? "Secret" : "ConfigMap"} ${missing}`;
    return {
      key: `${key} ${needed}`,
      message: `${this.#title} cannot start, because the ${needed} does not exist.`,
      fix: `Create the ${needed} in namespace ${this.#pod.metadata.namespace}.`,
    };
  }

  // A container's own last words may be its log, and are not quoted.
  #ended({ exitCode, reason, message: said, startedAt }: Ended, isPrevious: boolean): Symptom {
    const { name, resources } = this.#spec;
    const { restartCount } = this.#status;
    const key = `ended ${name} ${reason} ${exitCode}`;
    const restarts =
      restartCount > 0
        ? ` It has been restarted ${restartCount === 1 ? "once" : `${restartCount} times`}.`
        : "";
    if (reason === "StartError" || reason === "ContainerCannotRun") return this.#unstarted(reason, said);
    if (reason === "OOMKilled") {
      const limit = resources?.limits?.memory;
      return {
        key,
        message: `${this.#title} ran out of memory and was killed (OOMKilled). ${limit ? `Its limit is ${limit}.` : "It has no limit."}${restarts}`,
        fix: `Raise its memory ${limit ? "limit" : "request"}, or have it use less.`,
      };
    }
    const { namespace, name: pod } = this.#pod.metadata;
    const hasProbe = this.#spec.livenessProbe ?? this.#spec.startupProbe;
    return {
      key,
      message: `${this.#title} ${restartCount > 0 ? "keeps exiting, last" : "exited"} with code ${exitCode}.${restarts}`,
      fix: `Read its log: kubectl logs -n ${namespace} ${pod} -c ${name}${isPrevious ? " --previous" : ""}`,
      refine:
        hasProbe && WHEN_STOPPED.has(exitCode)
          ? (events) => this.#killed(events, startedAt, restarts)
          : undefined,
    };
  }

  #killed(events: readonly Event[], since: string | undefined, restarts: string): Finding | undefined {
    const killing = this.#own(events, since).find(({ reason }) => reason === "Killing");
    const probe = /failed (liveness|startup) probe/.exec(killing?.note ?? "")?.[1];
    if (!probe) return undefined;
    const what = `${this.#title} was killed, because its ${probe} probe fails`;
    return { message: quote(what, this.#probeOutput(events, probe, since)) + restarts };
  }

  #running(since: string | undefined): Symptom {
    const { name, startupProbe, readinessProbe } = this.#spec;
    const key = `running ${name}`;
    if (this.#isStep) return { key, message: `${this.#title} is still running.` };
    const probe = startupProbe && !this.#status.started ? "startup" : readinessProbe && "readiness";
    if (!probe) return { key, message: `${this.#title} is running, and is not ready yet.` };
    return {
      key: `${key} ${probe}`,
      message: `${this.#title} is running, and has not passed its ${probe} probe.`,
      refine: (events) => {
        const output = this.#probeOutput(events, probe, since);
        return output === undefined
          ? undefined
          : { message: quote(`${this.#title} fails its ${probe} probe`, output) };
      },
    };
  }

  #probeOutput(events: readonly Event[], probe: string, since: string | undefined): string | undefined {
    const start = new RegExp(
      `^(\\(combined from similar events\\): )?${probe} probe (failed|errored)[^:]*:? ?`,
      "i",
    );
    const failure = this.#own(events, since).find(
      ({ reason, note = "" }) => reason === "Unhealthy" && start.test(note),
    );
    return failure?.note?.replace(start, "");
  }

  #own(events: readonly Event[], since: string | undefined): Event[] {
    return events.filter(
      (event) =>
        (event.regarding?.fieldPath?.endsWith(`{${this.#spec.name}}`) ?? true) && happenedSince(event, since),
    );
  }
}
