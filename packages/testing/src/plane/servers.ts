import { randomUUID } from "node:crypto";
import type { Binaries } from "../binaries/locate.ts";
import { freePort } from "../process/port.ts";
import { completion, lastLines, type Program, type Scratch } from "../process/scratch.ts";
import { waitFor } from "../wait/wait-for.ts";
import { AdminApi } from "./admin-api.ts";
import { readKeyPair, type Tokens, writeKubeconfig } from "./credentials.ts";
import { apiServerFlags, controllerManagerFlags, etcdFlags, loopbackUrl } from "./flags.ts";

const START_TIMEOUT = { minutes: 2 };
const PORT_ATTEMPTS = 5;
// A lone etcd with little data spends a quarter of its time on waking threads and on collecting a tiny heap.
const ETCD_RUNTIME = { GOMAXPROCS: "1", GOGC: "400" };

interface Setting {
  readonly scratch: Scratch;
  readonly binaries: Binaries;
  readonly tokens: Tokens;
  readonly extraApiServerFlags: readonly string[];
  readonly signal: AbortSignal;
}

/** The processes of one control plane. They end with its scratch folder. */
export class Servers {
  readonly #setting: Setting;
  #etcdUrl = "";
  #port = 0;
  #apiServer?: Program;
  #controllerManager?: Program;

  constructor(setting: Setting) {
    this.#setting = setting;
  }

  get url(): string {
    return loopbackUrl(this.#port);
  }

  /** Starts etcd and the API server. */
  async start(): Promise<void> {
    const { scratch, binaries, signal } = this.#setting;
    const version = scratch.spawn(binaries.etcd, ["--version"], this.#environment());
    await completion(version, binaries.etcd, signal);

    await retryIfPortTaken(async () => {
      const [clientPort, peerPort] = [await freePort(), await freePort()];
      this.#etcdUrl = loopbackUrl(clientPort);
      const api = this.#connectToEtcd();
      await this.#launch(binaries.etcd, etcdFlags(version.output, clientPort, peerPort), api, (signal) =>
        api.send("GET", "/health", { signal }),
      );
    });
    await retryIfPortTaken(async () => {
      this.#port = await freePort();
      await this.#startApiServer();
    });
  }

  /** Kills the API server, as a crash would, and starts it again on the same port and data. */
  async restartApiServer(): Promise<void> {
    await this.#apiServer?.kill();
    await retryIfPortTaken(() => this.#startApiServer());
    // Left alone, the controllers would sit out their backoff, and the next test would wait for them.
    await this.restartControllers();
  }

  /** Has etcd forget every version but the latest. */
  async compactEtcd(): Promise<void> {
    const api = this.#connectToEtcd();
    try {
      const range = { body: { key: btoa("/") } };
      const { header } = await api.send<{ header: { revision: string } }>("POST", "/v3/kv/range", range);
      await api.send("POST", "/v3/kv/compaction", { body: { revision: header.revision } });
    } catch (error) {
      // Nothing was written since the last time.
      if (!String(error).includes("has been compacted")) throw error;
    } finally {
      api.close();
    }
  }

  /** Starts the controller-manager afresh, and waits until its garbage collector works. */
  async restartControllers(): Promise<void> {
    const { scratch, binaries, tokens } = this.#setting;
    if (!binaries.controllerManager) return;
    await this.#controllerManager?.kill();

    // The collector deletes this orphan only after it has listed every kind that is served.
    const api = this.connect();
    const name = `orphan-${randomUUID()}`;
    const path = `/api/v1/namespaces/kube-system/configmaps/${name}`;
    const ownerReferences = [{ apiVersion: "v1", kind: "ConfigMap", name: "gone", uid: randomUUID() }];
    await api.apply(path, { apiVersion: "v1", kind: "ConfigMap", metadata: { name, ownerReferences } });

    const kubeconfig = writeKubeconfig(scratch.folder, {
      url: this.url,
      user: { token: tokens.controllers },
    });
    this.#controllerManager = await this.#launch(
      binaries.controllerManager,
      controllerManagerFlags(kubeconfig),
      api,
      async (signal) => !(await api.find(path, signal)),
    );
  }

  /** A new connection to the API server, as its administrator. */
  connect(): AdminApi {
    const { scratch, tokens } = this.#setting;
    const ca = readKeyPair(scratch.folder, "cluster-ca").cert;
    return new AdminApi({ url: this.url, ca, token: tokens.admin });
  }

  #connectToEtcd(): AdminApi {
    const { folder } = this.#setting.scratch;
    return new AdminApi({
      url: this.#etcdUrl,
      ca: readKeyPair(folder, "etcd-ca").cert,
      ...readKeyPair(folder, "etcd"),
    });
  }

  async #startApiServer(): Promise<void> {
    const { binaries, extraApiServerFlags } = this.#setting;
    const api = this.connect();
    const flags = [...apiServerFlags(this.#port, this.#etcdUrl), ...extraApiServerFlags];
    this.#apiServer = await this.#launch(binaries.apiServer, flags, api, async (signal) => {
      await api.send("GET", "/readyz", { signal });
      // The built-in namespaces are made in the background, and readiness does not wait for them.
      const exists = (name: string) => api.find(`/api/v1/namespaces/${name}`, signal);
      return (await exists("default")) && (await exists("kube-system"));
    });
  }

  // Probes verify this run's certificate, so a stranger that won the race for a port never passes for ours.
  async #launch(
    command: string,
    flags: readonly string[],
    api: AdminApi,
    probe: (signal: AbortSignal) => Promise<unknown>,
  ): Promise<Program> {
    const tuning = command === this.#setting.binaries.etcd ? ETCD_RUNTIME : {};
    const program = this.#setting.scratch.spawn(command, flags, { ...this.#environment(), ...tuning });
    const exit = new AbortController();
    void program.exited.then(() => exit.abort(new Error(`${command} exited while starting.`)));
    try {
      const signal = AbortSignal.any([this.#setting.signal, exit.signal]);
      await waitFor(probe, { timeout: START_TIMEOUT, description: `${command} to be ready`, signal });
      return program;
    } catch (error) {
      await program.kill();
      this.#setting.signal.throwIfAborted();
      throw new Error(`${(error as Error).message} Its last output:\n${lastLines(program)}`, {
        cause: error,
      });
    } finally {
      api.close();
    }
  }

  // The user's ETCD_* and proxy variables would change what the servers do.
  #environment(): NodeJS.ProcessEnv {
    const { folder } = this.#setting.scratch;
    const architecture = process.arch === "arm64" ? { ETCD_UNSUPPORTED_ARCH: "arm64" } : {};
    return { PATH: process.env.PATH, HOME: folder, TMPDIR: folder, ...architecture };
  }
}

async function retryIfPortTaken(start: () => Promise<void>): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await start();
    } catch (error) {
      if (attempt === PORT_ATTEMPTS || !String(error).includes("address already in use")) throw error;
    }
  }
}
