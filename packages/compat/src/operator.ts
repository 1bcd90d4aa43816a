// The class of @dot-i/k8s-operator, on Trimtab's core. Its methods keep their names, arguments and results.
import { CoreV1Api, KubeConfig } from "@kubernetes/client-node";
import type { KubernetesObject, V1CustomResourceDefinitionVersion } from "@kubernetes/client-node";
import { checkOptionNames } from "@trimtab/core/json";
import { printable } from "@trimtab/protocol/record";
import { type AxiosRequest, authorizeAxios, authorizeGaxios, type GaxiosRequest } from "./auth.ts";
import { registerCrd } from "./crd.ts";
import { type ResourceEvent, ResourceEventType, type ResourceObject } from "./event.ts";
import { ResourceMetaImpl, type ResourceMeta, type ResourceTarget } from "./meta.ts";
import type { OperatorLogger, OperatorOptions, WatchOptions } from "./options.ts";
import { Runtime } from "./runtime.ts";
import { changeFinalizers, setFinalizers, writeStatus } from "./writes.ts";

const ignore = (): void => undefined;
// With no logger, a handler's failure would otherwise leave no trace.
const printError = (text: string): void => console.error("%s", printable(text));

/** Extend it, and start watches in `init`. Events of all watches are handled one at a time, in order. */
export abstract class Operator {
  /** Loaded as kubectl would. Changes count until the first request. */
  protected kubeConfig: KubeConfig;
  /** In the call style of @kubernetes/client-node 1.x. */
  protected k8sApi: CoreV1Api;
  protected logger: OperatorLogger;
  readonly #runtime: Runtime;

  constructor(logger?: OperatorLogger, options: OperatorOptions = {}) {
    checkOptionNames(options, { name: true, plugins: true }, "The operator");
    this.kubeConfig = new KubeConfig();
    this.kubeConfig.loadFromDefault();
    this.k8sApi = this.kubeConfig.makeApiClient(CoreV1Api);
    this.logger = logger ?? { debug: ignore, info: ignore, warn: ignore, error: printError };
    const name =
      options.name ??
      (new.target.name
        .toLowerCase()
        .replace(/[^a-z0-9]/g, "")
        .slice(0, 63) ||
        "operator");
    this.#runtime = new Runtime({
      ...options,
      name,
      kubeconfig: () => this.kubeConfig,
      logger: () => this.logger,
    });
  }

  /** Calls `init`. */
  async start(): Promise<void> {
    await this.#runtime.start();
    try {
      await this.init();
    } catch (error) {
      this.#runtime.stop();
      throw error;
    }
  }

  /** Ends the watches. The events that have arrived are still handled. */
  stop(): void {
    this.#runtime.stop();
  }

  /** Registers CRDs and starts watches. */
  protected abstract init(): Promise<void>;

  /** Creates the CRD in a YAML file, unless it exists, and waits until it is served. */
  protected async registerCustomResourceDefinition(
    crdFile: string,
  ): Promise<{ group: string; versions: V1CustomResourceDefinitionVersion[]; plural: string }> {
    return registerCrd(await this.#runtime.client(), crdFile, this.logger);
  }

  /** The URL of a kind's objects. `group` is empty for the core's. */
  protected getCustomResourceApiUri(
    group: string,
    version: string,
    plural: string,
    namespace?: string,
  ): string {
    const server = this.kubeConfig.getCurrentCluster()?.server.replace(/\/+$/, "") ?? "";
    const steps = [
      ...(group ? ["apis", group] : ["api"]),
      version,
      ...(namespace ? ["namespaces", namespace] : []),
      plural,
    ];
    return [server, ...steps.map(encodeURIComponent)].join("/");
  }

  /**
   * Hands each object to `onEvent` as `Added`, and then each change. It resolves after the first attempt to list
   * them. A watch that fails is logged and tried again.
   */
  protected watchResource<TObject extends KubernetesObject = ResourceObject>(
    group: string,
    version: string,
    plural: string,
    onEvent: (event: ResourceEvent<TObject>) => Promise<void> | void,
    namespace?: string | WatchOptions,
  ): Promise<void> {
    const options = typeof namespace === "object" && namespace !== null ? namespace : { namespace };
    return this.#runtime.watch({ group, version, plural, options }, (type, object) => {
      // As there, the type says Date where the wire has text.
      const given = object as unknown as TObject;
      return onEvent({ meta: ResourceMetaImpl.createWithPlural(plural, given), object: given, type });
    });
  }

  /** Replaces the status. Gives the new version's meta, or logs why not and gives `null`, as for an outdated `meta`. */
  protected setResourceStatus(meta: ResourceTarget, status: unknown): Promise<ResourceMeta | null> {
    return this.#runtime.write((client) => writeStatus(client, meta, status, "replace"));
  }

  /** The same with a JSON merge patch. */
  protected patchResourceStatus(meta: ResourceTarget, status: unknown): Promise<ResourceMeta | null> {
    return this.#runtime.write((client) => writeStatus(client, meta, status, "merge"));
  }

  /**
   * Adds the finalizer to a new object. For one that is being deleted, calls `deleteAction` and then removes it.
   * Gives `true` if the event needs nothing more.
   */
  protected async handleResourceFinalizer<TObject extends KubernetesObject = ResourceObject>(
    event: ResourceEvent<TObject>,
    finalizer: string,
    deleteAction: (event: ResourceEvent<TObject>) => Promise<void> | void,
  ): Promise<boolean> {
    const { metadata } = event.object;
    if (!metadata || event.type === ResourceEventType.Deleted) return false;
    const isHeld = metadata.finalizers?.includes(finalizer) ?? false;
    if (!metadata.deletionTimestamp) {
      if (!isHeld)
        await this.#runtime.write((client) => changeFinalizers(client, event.meta, { add: [finalizer] }));
      return !isHeld;
    }
    if (isHeld) {
      await deleteAction(event);
      await this.#runtime.write((client) => changeFinalizers(client, event.meta, { remove: [finalizer] }));
    }
    return true;
  }

  /** Makes the changes that lead from the finalizers of `meta`'s version to these. Those added since then stay. */
  protected async setResourceFinalizers(meta: ResourceTarget, finalizers: string[]): Promise<void> {
    await this.#runtime.write((client) => setFinalizers(client, meta, finalizers));
  }

  /** Gives an axios request the kubeconfig's credentials and certificate authority. */
  protected applyAxiosKubeConfigAuth(request: AxiosRequest): Promise<void> {
    return authorizeAxios(this.kubeConfig, request);
  }

  /** The same for gaxios. */
  protected applyGaxiosKubeConfigAuth(options: GaxiosRequest): Promise<void> {
    return authorizeGaxios(this.kubeConfig, options);
  }
}
