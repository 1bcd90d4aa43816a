import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type BinariesOptions, ensureBinaries } from "../binaries/install.ts";
import { Scratch } from "../process/scratch.ts";
import { installStorageClass } from "./claim-status.ts";
import { ControlPlane, type Description, DESCRIPTION_FILE, planeClient } from "./control-plane.ts";
import { type CrdSource, installCrds } from "./crds.ts";
import { writeCredentials, writeKubeconfig } from "./credentials.ts";
import { serveRemoteControl } from "./remote-control.ts";
import { Servers } from "./servers.ts";
import { runSimulatedNode } from "./simulated-node.ts";

/** Options of {@link startControlPlane}. Its `signal` gives up starting, and has no effect afterwards. */
export interface ControlPlaneOptions extends BinariesOptions {
  /** Installed before the garbage collector starts, so that it knows them from the beginning. */
  readonly crds?: readonly CrdSource[];
  /** `false` runs no controller-manager: no garbage collection, namespace deletion or workloads. */
  readonly controllers?: boolean;
  /** `false` leaves Pods and claims pending. By default a simulated node, which runs no containers, marks them ready. */
  readonly simulatedNode?: boolean;
  /** More flags for kube-apiserver, such as `--feature-gates=…`. */
  readonly apiServerFlags?: readonly string[];
}

/**
 * Starts etcd, kube-apiserver and kube-controller-manager on loopback, installing them first if need be.
 * They end, and their folder is removed, on `stop()` or when this process ends, however it ends.
 */
export async function startControlPlane(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  const { crds = [], controllers = true, simulatedNode = true, log = console.error } = options;
  options.signal?.throwIfAborted();
  const found = await ensureBinaries(options);
  const binaries = controllers ? found : { ...found, controllerManager: undefined };
  if (controllers && !found.controllerManager) {
    log("No kube-controller-manager was found, so nothing is garbage collected and no workload rolls out.");
  }

  const scratch = new Scratch(tmpdir(), "trimtab-plane-");
  const { folder } = scratch;
  const lifetime = new AbortController();
  const { signal } = lifetime;
  const shutDown = async () => {
    lifetime.abort(new Error("The control plane has been stopped."));
    await scratch[Symbol.asyncDispose]();
  };
  const giveUp = () => lifetime.abort(options.signal?.reason);
  options.signal?.addEventListener("abort", giveUp);
  try {
    const tokens = await writeCredentials(folder);
    const extraApiServerFlags = options.apiServerFlags ?? [];
    const servers = new Servers({ scratch, binaries, tokens, extraApiServerFlags, signal });
    await servers.start();

    const api = servers.connect();
    signal.addEventListener("abort", () => api.close());
    if (simulatedNode) await installStorageClass(api);
    await installCrds(api, crds, signal);
    await servers.restartControllers();
    if (simulatedNode) void runSimulatedNode(api, signal);

    const control = await serveRemoteControl(folder, tokens.admin, servers);
    if (signal.aborted) control.close();
    signal.throwIfAborted();
    signal.addEventListener("abort", () => control.close());

    const { url } = servers;
    const kubeconfig = writeKubeconfig(folder, { url, user: { token: tokens.admin } });
    const description: Description = {
      url,
      controlUrl: control.url,
      token: tokens.admin,
      kubeconfig,
      binaries,
    };
    writeFileSync(join(folder, DESCRIPTION_FILE), JSON.stringify(description), { mode: 0o600 });
    return new ControlPlane(folder, description, await planeClient(kubeconfig), shutDown);
  } catch (error) {
    await shutDown();
    throw error;
  } finally {
    options.signal?.removeEventListener("abort", giveUp);
  }
}
