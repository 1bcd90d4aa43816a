// Checks the arguments of the client's calls, and turns them into requests.
import { extended, isJsonObject } from "../json/value.ts";
import { Pod } from "../kinds/core.ts";
import type { Kind, KubeBody } from "../resource/kind.ts";
import { type Duration, toMilliseconds } from "../time/duration.ts";
import { either } from "../time/signal.ts";
import { checkOptions } from "./check-options.ts";
import type {
  CallOptions,
  CollectionOptions,
  DeleteOptions,
  LogOptions,
  PatchOptions,
  WriteOptions,
} from "./options.ts";
import type { ApiRequest } from "./request.ts";
import { formatFields, formatLabels } from "./selector.ts";
import { bodyTypeOf, checkSubresource } from "./subresource.ts";

type Verb = ApiRequest["verb"];
type At<TOptions> = TOptions & { readonly subresource?: string };

/** What a client uses when a call does not say. */
export interface ClientDefaults extends Pick<ApiRequest, "caller" | "origin" | "metadataOnly"> {
  readonly fieldManager?: string;
  readonly namespace?: string;
}

/** Builds the requests of one client. Each method throws a `TypeError` for arguments that make no sense. */
export class RequestBuilder {
  readonly #namespace: string;
  readonly #defaults: ClientDefaults;

  constructor(namespace: string, defaults: ClientDefaults) {
    this.#namespace = namespace;
    this.#defaults = defaults;
  }

  get(kind: Kind, name: string, options: At<CallOptions>): ApiRequest {
    return { ...this.#base("get", kind, options), name };
  }

  collection(verb: "list" | "watch", kind: Kind, options: CollectionOptions): ApiRequest {
    const request = this.#base(verb, kind, options);
    if (options.allNamespaces && options.namespace !== undefined) {
      throw new TypeError(`Cannot ${verb} ${kind.plural}: give either namespace or allNamespaces, not both.`);
    }
    const query = {
      labelSelector: formatLabels(options.labels) || undefined,
      fieldSelector: formatFields(options.fields) || undefined,
    };
    return { ...request, namespace: options.allNamespaces ? undefined : request.namespace, query };
  }

  /** A write whose body names the object. */
  withBody(verb: Verb, kind: Kind, given: unknown, options: At<WriteOptions>): ApiRequest {
    if (typeof given !== "object" || given === null || Array.isArray(given)) {
      throw new TypeError('The kind must be followed by an object, such as { metadata: { name: "a" } }.');
    }
    const body: KubeBody = given;
    const request = this.#write(verb, kind, options, body.metadata?.namespace);
    const name = body.metadata?.name;
    if (name === undefined && request.subresource !== undefined) {
      throw new TypeError(
        `Cannot ${verb} the ${request.subresource} of ${kind.kind}: put the ${kind.kind}'s name in the body's metadata.name.`,
      );
    }
    const type = bodyTypeOf(request);
    const typed = extended(body, {
      apiVersion: body.apiVersion ?? type.apiVersion,
      kind: body.kind ?? type.kind,
    });
    return { ...request, name, body: typed };
  }

  patch(kind: Kind, name: string, patch: unknown, options: At<PatchOptions>): ApiRequest {
    const request = this.#write("patch", kind, options);
    const { type = "merge" } = options;
    if (!["merge", "strategic", "json"].includes(type)) {
      throw new TypeError(
        'A patch\'s type is "merge", "strategic" or "json". For server-side apply, call apply.',
      );
    }
    if (type === "json" ? !Array.isArray(patch) : !isJsonObject(patch)) {
      throw new TypeError(
        `Cannot patch ${kind.kind}: a list of operations goes with type: "json", and an object with the other types.`,
      );
    }
    return { ...request, name, patchType: type, body: patch };
  }

  delete(kind: Kind, name: string, options: DeleteOptions): ApiRequest {
    const request = this.#base("delete", kind, options);
    const { preconditions, propagation = "Background", gracePeriod } = options;
    const dryRun = options.dryRun ? "All" : undefined;
    const body = {
      preconditions,
      propagationPolicy: propagation,
      gracePeriodSeconds: gracePeriod === undefined ? undefined : wholeSeconds(gracePeriod, "gracePeriod"),
      // The server ignores the query of a delete that has a body.
      dryRun: dryRun && [dryRun],
    };
    return { ...request, name, query: { dryRun }, body };
  }

  log(name: string, options: LogOptions): ApiRequest {
    const request = this.#base("get", Pod, options);
    const { container, follow, previous, timestamps, tail, since } = options;
    if (tail !== undefined && !(Number.isSafeInteger(tail) && tail >= 0)) {
      throw new TypeError("tail must be a whole number of lines, 0 or more.");
    }
    if (since instanceof Date && Number.isNaN(since.getTime())) {
      throw new TypeError("since is an invalid Date.");
    }
    const query = {
      container,
      follow: follow ? "true" : undefined,
      previous: previous ? "true" : undefined,
      timestamps: timestamps ? "true" : undefined,
      tailLines: tail?.toString(),
      // The server refuses a span of 0 seconds.
      ...(since instanceof Date
        ? { sinceTime: since.toISOString() }
        : since !== undefined && { sinceSeconds: String(Math.max(1, wholeSeconds(since, "since"))) }),
    };
    return { ...request, name, subresource: "log", query, metadataOnly: false };
  }

  /** An exec or a port-forward. It is a `create`, as it is to RBAC, so that whatever holds back writes refuses it. */
  intoPod(
    subresource: "exec" | "portforward",
    pod: { name: string; namespace?: string | undefined },
    options: CallOptions,
  ): ApiRequest {
    return { ...this.#base("create", Pod, options, pod.namespace), name: pod.name, subresource };
  }

  #base(verb: Verb, kind: Kind, options: At<CallOptions>, fallback = this.#namespace): ApiRequest {
    if (!isJsonObject(kind) || typeof kind.plural !== "string") {
      throw new TypeError(
        'The first argument must be a kind, such as ConfigMap from "trimtab/kinds" or what defineResource gives.',
      );
    }
    checkOptions(options);
    checkSubresource(verb, kind, options.subresource);
    const { caller, metadataOnly } = this.#defaults;
    const origin = options["~origin"] ?? this.#defaults.origin;
    return {
      verb,
      kind,
      namespace: kind.scope === "Namespaced" ? (options.namespace ?? fallback) : undefined,
      subresource: options.subresource,
      signal: caller?.signal ? either(caller.signal, options.signal) : options.signal,
      onWarning: caller?.observer?.warn && ((text) => caller.observer?.warn?.(text, origin)),
      caller,
      origin,
      metadataOnly,
      // Present from the start, so that every copy of a request only replaces keys. See `extended`.
      name: undefined,
      query: undefined,
      body: undefined,
      patchType: undefined,
      guard: undefined,
      timeout: options.timeout === undefined ? undefined : toMilliseconds(options.timeout, "timeout"),
    };
  }

  #write(verb: Verb, kind: Kind, options: At<WriteOptions>, namespace?: string): ApiRequest {
    const request = this.#base(verb, kind, options, namespace);
    const query = {
      fieldManager: options.fieldManager ?? this.#defaults.fieldManager ?? "trimtab",
      fieldValidation: options.fieldValidation ?? "Strict",
      dryRun: options.dryRun ? "All" : undefined,
    };
    return { ...request, query };
  }
}

function wholeSeconds(duration: Duration, option: string): number {
  return Math.ceil(toMilliseconds(duration, option) / 1000);
}
