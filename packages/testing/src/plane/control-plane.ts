import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { createClient } from "@trimtab/core";
import type { Client, ConnectedClient, Kind, ObjectOf, Operator } from "@trimtab/core";
import type { Binaries } from "../binaries/locate.ts";
import type { PodHandlers } from "../kubelet/handlers.ts";
import { Kubelet } from "../kubelet/kubelet.ts";
import { type ObjectWaitOptions, type UntilOptions, waitForAbsence, waitForObject } from "../wait/object.ts";
import { AdminApi } from "./admin-api.ts";
import { issueCertificate, type KeyPair, type Subject } from "./certificates.ts";
import { type CrdSource, installCrds } from "./crds.ts";
import { readKeyPair, writeKubeconfig } from "./credentials.ts";
import type { Command } from "./remote-control.ts";
import {
  createOperatorAccount,
  createServiceAccount,
  type OperatorAccountOptions,
  type ServiceAccountOptions,
} from "./service-account.ts";

/** The file in a plane's folder that holds its {@link Description}. */
export const DESCRIPTION_FILE = "plane.json";

/** What another process needs to attach to a plane. */
export interface Description {
  readonly url: string;
  readonly controlUrl: string;
  readonly token: string;
  readonly kubeconfig: string;
  readonly binaries: Binaries;
}

/** Options of `plane.kubectl`. */
export interface KubectlOptions {
  /** Its standard input. Anything but a string is sent as JSON. */
  readonly input?: string | object;
  /** Runs it as someone else, or through a fault proxy. */
  readonly kubeconfig?: string;
  /** By default it is ended after two minutes. */
  readonly signal?: AbortSignal;
}

/** A real Kubernetes control plane on loopback. */
export class ControlPlane implements AsyncDisposable {
  /** Its private folder, which goes when it stops. Pass it to `attachControlPlane` in another process. */
  readonly folder: string;
  /** The path of an administrator's kubeconfig. */
  readonly kubeconfig: string;
  /** The API server's address. */
  readonly url: string;
  /** The certificate authority of the API server and of its fault proxies, as PEM. */
  readonly ca: string;
  /** The administrator's bearer token. */
  readonly token: string;
  /** The programs that it runs. */
  readonly binaries: Binaries;
  readonly #api: AdminApi;
  readonly #control: AdminApi;
  readonly #shutDown: (() => Promise<void>) | undefined;
  readonly #client: ConnectedClient;
  readonly #kubelet: Kubelet;
  #stopped?: Promise<void>;

  /** @internal Users get theirs from `startControlPlane`. */
  constructor(
    folder: string,
    description: Description,
    client: ConnectedClient,
    shutDown?: () => Promise<void>,
  ) {
    this.#client = client;
    this.folder = folder;
    this.kubeconfig = description.kubeconfig;
    this.url = description.url;
    this.ca = readKeyPair(folder, "cluster-ca").cert;
    this.token = description.token;
    this.binaries = description.binaries;
    this.#api = new AdminApi({ url: this.url, ca: this.ca, token: this.token });
    this.#control = new AdminApi({ url: description.controlUrl, ca: this.ca, token: this.token });
    this.#kubelet = new Kubelet(folder, this.#api);
    this.#shutDown = shutDown;
  }

  /** An administrator's client. */
  get client(): Client {
    return this.#client;
  }

  /** Creates a namespace for one test, and returns its name. It lasts as long as the plane. */
  async namespace(prefix = "test"): Promise<string> {
    const { metadata } = await this.#api.send<{ metadata: { name: string } }>("POST", "/api/v1/namespaces", {
      body: { metadata: { generateName: `${prefix}-` } },
    });
    // Pods are refused until this account exists, and its controller may be late or absent.
    await this.#api.apply(`/api/v1/namespaces/${metadata.name}/serviceaccounts/default`, {
      apiVersion: "v1",
      kind: "ServiceAccount",
      metadata: { name: "default" },
    });
    return metadata.name;
  }

  /**
   * Installs or updates CRDs, and waits until they are served. The garbage collector notices a new kind only
   * within 30 s: see {@link syncGarbageCollector}.
   */
  install(...crds: readonly CrdSource[]): Promise<void> {
    return installCrds(this.#api, crds);
  }

  /**
   * Has the Pods of a namespace, those that exist and those to come, answer execs and port-forwards with these
   * handlers. They run in this process, until the plane is stopped or another call replaces them.
   */
  simulatePods(namespace: string, handlers: PodHandlers): Promise<void> {
    return this.#kubelet.simulate(namespace, handlers);
  }

  /** Has the garbage collector know every installed CRD now, by restarting the controller-manager. */
  syncGarbageCollector(): Promise<void> {
    return this.#command("restartControllers");
  }

  /** Kills the API server and starts it again, with the same address and data. Resolves when it is ready. */
  async restartApiServer(): Promise<void> {
    await this.#command("restartApiServer");
    this.#api.close();
  }

  /** Compacts etcd, so that a list which is being paged, or a watch that resumes from far back, gets 410. */
  compactEtcd(): Promise<void> {
    return this.#command("compactEtcd");
  }

  /** Runs kubectl against this plane and returns what it printed. If it fails, the error holds its stderr. */
  kubectl(args: readonly string[], options: KubectlOptions = {}): Promise<string> {
    const { input, kubeconfig = this.kubeconfig, signal = AbortSignal.timeout(120_000) } = options;
    const cache = join(this.folder, "kubectl-cache");
    const env = { ...process.env, KUBECONFIG: kubeconfig, KUBECACHEDIR: cache, KUBERC: "off" };
    return new Promise((resolve, reject) => {
      execFile(this.binaries.kubectl, args, { env, signal, maxBuffer: 2 ** 28 }, (error, stdout, stderr) => {
        if (error) reject(new Error(`kubectl ${args.join(" ")} failed: ${stderr.trim() || error.message}`));
        else resolve(stdout);
      })
        .stdin?.on("error", () => {})
        .end(typeof input === "object" ? JSON.stringify(input) : input);
    });
  }

  /** Creates a service account that may do only what the rules say. They are in force when this resolves. */
  async serviceAccount(
    options: ServiceAccountOptions = {},
  ): Promise<{ kubeconfig: string; token: string; username: string }> {
    const { token, username } = await createServiceAccount(this.#api, options);
    const kubeconfig = writeKubeconfig(this.folder, {
      url: this.url,
      user: { token },
      namespace: options.namespace,
    });
    return { kubeconfig, token, username };
  }

  /**
   * Creates a service account with exactly the roles that `trimtab manifests` gives an operator. Start the
   * operator with its `kubeconfig`, and a permission that is missing fails a test and not a release.
   */
  async serviceAccountFor(
    operator: Operator,
    options: OperatorAccountOptions = {},
  ): Promise<{ kubeconfig: string; token: string; username: string }> {
    const { token, username } = await createOperatorAccount(this.#api, operator, options);
    return { kubeconfig: writeKubeconfig(this.folder, { url: this.url, user: { token } }), token, username };
  }

  /** Issues a client certificate that the API server accepts. The group `system:masters` may do anything. */
  async clientCertificate(subject: Subject): Promise<KeyPair & { kubeconfig: string }> {
    const pair = await issueCertificate(readKeyPair(this.folder, "cluster-ca"), subject);
    return { ...pair, kubeconfig: writeKubeconfig(this.folder, { url: this.url, user: pair }) };
  }

  /** Waits until an object exists and `until` holds, and returns it. The failure shows its last state. */
  waitFor<K extends Kind>(
    kind: K,
    name: string,
    options: UntilOptions<ObjectOf<K>> = {},
  ): Promise<ObjectOf<K>> {
    return waitForObject(this.#api, kind, name, options);
  }

  /** Waits until an object does not exist. The failure shows its last state. */
  waitForAbsence(kind: Kind, name: string, options: ObjectWaitOptions = {}): Promise<void> {
    return waitForAbsence(this.#api, kind, name, options);
  }

  /** Ends the servers and removes the folder. On an attached plane it only closes this process's connections. */
  stop(): Promise<void> {
    return (this.#stopped ??= (async () => {
      this.#kubelet.close();
      this.#api.close();
      this.#control.close();
      this.#client.close();
      await this.#shutDown?.();
    })());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  async #command(command: Command): Promise<void> {
    await this.#control.send("POST", `/${command}`, { signal: AbortSignal.timeout(300_000) });
  }
}

/** Uses a plane that another process started, such as a test runner's global set-up. Give it `plane.folder`. */
export async function attachControlPlane(folder: string): Promise<ControlPlane> {
  let description: Description;
  try {
    description = JSON.parse(await readFile(join(folder, DESCRIPTION_FILE), "utf8")) as Description;
  } catch (cause) {
    throw new Error(
      `No control plane is running in ${JSON.stringify(folder)}. Pass the \`folder\` of one that has not been stopped.`,
      { cause },
    );
  }
  return new ControlPlane(folder, description, await planeClient(description.kubeconfig));
}

/** The administrator's client. It prints no warnings, since tests make doubtful objects on purpose. */
export function planeClient(kubeconfig: string): Promise<ConnectedClient> {
  return createClient({ kubeconfig, onWarning() {} });
}
