// A fresh control plane, on which contenders run one at a time and are metered.
import { setMaxListeners } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type ControlPlane, type ControlPlaneOptions, startControlPlane } from "trimtab/testing";
import type { Command } from "../contenders/contenders.ts";
import { AUDIT_FLAGS, auditPosition, countAudited, type Requests } from "./audit.ts";
import { openLink } from "./link.ts";
import { cpuSecondsOf, findChild } from "./processes.ts";
import { Running } from "./running.ts";

const PATIENCE_MINUTES = 3;

/** What a contender has cost, over some time. */
export interface Cost extends Requests {
  readonly cpuSeconds: number;
  /** All of the API server's, whoever it worked for. */
  readonly serverCpuSeconds: number;
  readonly runs: number;
}

/** Where a comparison takes place. */
export class Stage implements AsyncDisposable {
  readonly plane: ControlPlane;
  /** Aborts when the stage is closed, or its contender has stalled or exited, or {@link rely} says so. */
  readonly signal: AbortSignal;
  readonly #end = new AbortController();
  readonly #kubeconfig: string;
  readonly #serverPid: number;
  #patience?: NodeJS.Timeout;

  /** Starts its control plane. With `audited`, contenders run as a service account, and {@link meter} works. */
  static async open({
    audited = false,
    ...options
  }: Pick<ControlPlaneOptions, "crds" | "controllers"> & { audited?: boolean }): Promise<Stage> {
    const apiServerFlags = audited ? AUDIT_FLAGS : [];
    const plane = await startControlPlane({
      controllers: false,
      simulatedNode: false,
      apiServerFlags,
      ...options,
    });
    const clusterRules = [{ apiGroups: ["*"], resources: ["*"], verbs: ["*"] }];
    const { kubeconfig } = audited ? await plane.serviceAccount({ clusterRules }) : plane;
    return new Stage(plane, kubeconfig);
  }

  private constructor(plane: ControlPlane, kubeconfig: string) {
    this.plane = plane;
    this.signal = this.#end.signal;
    this.#kubeconfig = kubeconfig;
    this.#serverPid = findChild(`--secure-port=${new URL(plane.url).port}`);
    setMaxListeners(0, this.signal);
  }

  /** The API server's CPU time so far. */
  get serverCpuSeconds(): number {
    return cpuSecondsOf(this.#serverPid);
  }

  /** Runs `use` while the contender runs, and gives what it returns. `roundTrip` delays its link, in milliseconds. */
  async with<T>(command: Command, use: (operator: Running) => Promise<T>, roundTrip = 0): Promise<T> {
    const { url, folder } = this.plane;
    using link = roundTrip > 0 ? await openLink(Number(new URL(url).port), roundTrip) : undefined;
    const kubeconfig = join(folder, "contender.yaml");
    const address = link ? `https://127.0.0.1:${link.port}` : url;
    writeFileSync(kubeconfig, readFileSync(this.#kubeconfig, "utf8").replace(url, address), { mode: 0o600 });

    await using operator = new Running(command, kubeconfig);
    const fail = (): void => this.#end.abort(operator.exited.reason);
    operator.exited.addEventListener("abort", fail);
    const stalled = new Error(`${command.join(" ")} wrote no status for ${PATIENCE_MINUTES} minutes.`);
    this.#patience = setTimeout(() => this.#end.abort(stalled), PATIENCE_MINUTES * 60_000);
    try {
      return await use(operator);
    } catch (error) {
      throw this.signal.aborted ? this.signal.reason : error;
    } finally {
      operator.exited.removeEventListener("abort", fail);
      clearTimeout(this.#patience);
      this.#patience = undefined;
    }
  }

  /** Says that the contender has not stalled. */
  noteProgress(): void {
    this.#patience?.refresh();
  }

  /** Ends the trial if this work in the background fails. */
  rely(work: Promise<unknown>): void {
    work.catch((error: unknown) => this.#end.abort(error));
  }

  /** Starts to count. Each call of the result waits until the contender is idle, and gives the cost since the last. */
  meter(operator: Running): () => Promise<Cost> {
    const mark = () => ({ server: this.serverCpuSeconds, position: auditPosition(this.plane.folder) });
    let last = { cpuSeconds: 0, runs: 0, ...mark() };
    return async () => {
      await operator.idle(this.signal);
      const before = last;
      last = { cpuSeconds: operator.cpuSeconds, runs: operator.runs, ...mark() };
      return {
        cpuSeconds: last.cpuSeconds - before.cpuSeconds,
        serverCpuSeconds: last.server - before.server,
        runs: last.runs - before.runs,
        ...(await countAudited(this.plane.folder, before.position)),
      };
    };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#end.abort(new Error("The run is over."));
    await this.plane.stop();
  }
}
