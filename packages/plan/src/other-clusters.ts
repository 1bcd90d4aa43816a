// What `ctx.cluster` gives in a plan: a sandbox for each Secret and each tenant. Those that lead to one server share
// the plan's objects, so that a child which only changes hands is not taken for two.
import { ApiError } from "@trimtab/core";
import { type ApiRequest, type Channel, type Middleware, withMiddleware } from "@trimtab/core/client";
import { Namespace } from "@trimtab/core/kinds";
import { type Access, accessIdOf, type Connect } from "@trimtab/core/plan";
import type { ObjectRef } from "@trimtab/protocol/record";
import { isDenial } from "./sandbox/excuses.ts";
import { Planned } from "./sandbox/planned.ts";
import { Sandbox, type SandboxHost } from "./sandbox/sandbox.ts";

// Other requests are tried again for half a minute, and each of the cluster's objects would wait that long.
const FIRST_ANSWER = 10_000;
const RBAC = "rbac.authorization.k8s.io";

/** One Secret's cluster, or one tenant's view of the operator's. */
interface Way {
  readonly id: string;
  readonly planned: Planned;
  probe?: Promise<void>;
  /** Set once the server has given no answer. It is not asked again. */
  outage?: ApiError;
  /** Why a list or a discovery has failed. Those belong to no one run. */
  fault?: ApiError;
}

/** The operator's own cluster. */
export interface Home {
  readonly server: string;
  readonly planned: Planned;
  readonly host: SandboxHost;
}

/** The other clusters of one plan. */
export class OtherClusters {
  readonly #home: Home;
  readonly #servers = new Map<string, Planned>();
  readonly #ways = new Map<string, Way>();
  /** The namespaces in which the plan has written a Role or a binding. `undefined` stands for all. */
  readonly #granted = new Set<string | undefined>();

  constructor(home: Home) {
    this.#home = home;
    this.#servers.set(home.server, home.planned);
  }

  /** Puts a sandbox in front of each channel that `connect` gives. */
  sandboxed(connect: Connect): Connect {
    return async (access) => {
      const real = await connect(access);
      const way = this.#wayFor(access, real.server ?? this.#home.server);
      const channel = withMiddleware(real, [
        { prepare: (request) => ({ ...request, cluster: access.name }) },
        "user" in access ? this.#doubtingDenials() : failingFast(way),
      ]);
      const sandbox = new Sandbox(channel, this.#hostFor(way), way.planned);
      return Object.assign(sandbox, { close: () => real.close?.() });
    };
  }

  /** The plan's objects in a cluster, as that is named in the runs of `owner`. */
  plannedIn(cluster: string | undefined, owner: ObjectRef): Planned | undefined {
    return cluster === undefined ? this.#home.planned : this.#ways.get(keyOf(cluster, owner))?.planned;
  }

  /** Why what `owner` has learned of a cluster cannot be relied on, if that is so. */
  faultOf(cluster: string, owner: ObjectRef): ApiError | undefined {
    const way = this.#ways.get(keyOf(cluster, owner));
    return way?.outage ?? way?.fault;
  }

  /** Takes note of a planned write, which may give a tenant more rights. No tenant can give itself any. */
  wrote({ kind, verb, namespace, cluster }: ApiRequest): void {
    if (kind.group === RBAC && verb !== "delete" && cluster === undefined) this.#granted.add(namespace);
  }

  #wayFor(access: Access, server: string): Way {
    // Only a cluster-scoped owner has the namespace in the name.
    const key = keyOf(access.name, access.name.split("/").length > 2 ? {} : access);
    const [id, known] = [accessIdOf(access), this.#ways.get(key)];
    if (known?.id === id) return known;
    const way = { id, planned: this.#servers.get(server) ?? new Planned() };
    this.#servers.set(server, way.planned);
    this.#ways.set(key, way);
    return way;
  }

  #hostFor(way: Way): SandboxHost {
    const { host, planned } = this.#home;
    return {
      ...host,
      // The operator's own CRDs are installed only in its own cluster.
      supposes: () => false,
      checkerOf: (kind) => (way.planned === planned ? host.checkerOf(kind) : undefined),
      failed(request, error) {
        if (request.caller?.run) host.failed(request, error);
        else if (error.transient || error.reason === "NotInPlan") way.fault ??= error;
      },
    };
  }

  // A denial is the tenant's own, and so a refusal, unless the real operator might not meet it.
  #doubtingDenials(): Middleware {
    const doubtOf = ({ message }: ApiError, { namespace }: ApiRequest): string | undefined => {
      if (/" may not impersonate /.test(message)) return "A plan needs that to act as the tenant.";
      const isGranted = this.#granted.has(undefined) || this.#granted.has(namespace);
      return isGranted
        ? "The server knows nothing of the Roles and bindings that this plan writes."
        : undefined;
    };
    return {
      send: (request, next) =>
        next.send(request).catch((error: unknown) => {
          if (!(error instanceof ApiError) || !isDenial(error)) throw error;
          const doubt = doubtOf(error, request);
          if (!doubt) throw error;
          const problem = error.message.slice(error.message.indexOf(": ") + 2);
          throw new ApiError(request, `${problem} ${doubt}`, { code: 403, reason: "NotInPlan" });
        }),
    };
  }
}

function keyOf(cluster: string, { namespace = "" }: Pick<ObjectRef, "namespace">): string {
  return `${namespace} ${cluster}`;
}

function failingFast(way: Way): Middleware {
  const probe = async (next: Channel, { cluster }: ApiRequest): Promise<void> => {
    const once = { cluster, retry: false, timeout: FIRST_ANSWER };
    await next.send({ verb: "get", kind: Namespace, name: "default", ...once }).catch((error: unknown) => {
      if (error instanceof ApiError && error.transient && error.code !== 429) way.outage = error;
    });
  };
  return {
    async send(request, next) {
      await (way.probe ??= probe(next, request));
      if (way.outage) throw way.outage;
      return next.send(request).catch((error: unknown) => {
        if (error instanceof ApiError && error.transient && error.code === undefined) way.outage ??= error;
        throw error;
      });
    },
  };
}
