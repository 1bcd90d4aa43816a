import type { Kind, KubeObject, ObjectOf } from "@trimtab/core";
import { stringify } from "yaml";
import { type AdminApi, objectPath } from "../plane/admin-api.ts";
import { poll, sourceOf, type WaitOptions } from "./wait-for.ts";

const STATE_LIMIT = 8000;

// Each check is a request, and tests wait for dozens of objects at once. This makes a wait at most 5% longer.
const longestPause = (waited: number) => Math.min(Math.max(100, waited / 20), 500);

/** Where to look for an object, and for how long. */
export interface ObjectWaitOptions extends WaitOptions {
  /** `default` if left out. Ignored for a cluster-scoped kind. */
  readonly namespace?: string;
}

/** What to wait for in an object. */
export interface UntilOptions<TObject> extends ObjectWaitOptions {
  /** Holds when it returns something truthy. Without it, the object only has to exist. */
  readonly until?: (object: TObject) => unknown;
}

/** Waits until an object exists and `until` holds. */
export function waitForObject<K extends Kind>(
  api: AdminApi,
  kind: K,
  name: string,
  options: UntilOptions<ObjectOf<K>>,
): Promise<ObjectOf<K>> {
  const { until } = options;
  const goal = until ? `satisfy ${sourceOf(until)}` : "exist";
  return poll(
    async (signal) => {
      const object = await api.find<ObjectOf<K>>(objectPath(kind, name, options.namespace), signal);
      if (!object) throw new Error("It does not exist.");
      try {
        if (!until || (await until(object))) return object;
      } catch (error) {
        throw new Error(`${String(error)}\n${lastState(object)}`, { cause: error });
      }
      throw new NotYet(object);
    },
    { description: `${label(kind, name, options)} to ${goal}`, ...options },
    longestPause,
  );
}

/** Waits until an object does not exist. */
export async function waitForAbsence(
  api: AdminApi,
  kind: Kind,
  name: string,
  options: ObjectWaitOptions,
): Promise<void> {
  await poll(
    async (signal) => {
      const object = await api.find<KubeObject>(objectPath(kind, name, options.namespace), signal);
      if (object) throw new NotYet(object);
      return true;
    },
    { description: `${label(kind, name, options)} to be gone`, ...options },
    longestPause,
  );
}

/** An object is not as it should be. Of a wait's many such errors, at most the last is read. */
class NotYet extends Error {
  readonly #object: KubeObject;

  constructor(object: KubeObject) {
    super();
    this.#object = object;
  }

  override get message(): string {
    return lastState(this.#object);
  }
}

function label(kind: Kind, name: string, { namespace = "default" }: ObjectWaitOptions): string {
  return `${kind.kind} ${kind.scope === "Cluster" ? "" : `${namespace}/`}${name}`;
}

function lastState(object: KubeObject & { status?: unknown; data?: object }): string {
  // Status goes first, since it explains the most and a long spec may be cut.
  const { apiVersion, kind, metadata, status, ...rest } = object;
  const shown = { apiVersion, kind, status, metadata: { ...metadata, managedFields: undefined }, ...rest };
  if (apiVersion === "v1" && kind === "Secret") {
    // Test output ends up in CI logs. An annotation can hold a copy of the data.
    shown.data = hideValues(shown.data);
    shown.metadata.annotations = hideValues(metadata.annotations);
  }
  const text = stringify(shown);
  return `Its last state:\n${text.length > STATE_LIMIT ? `${text.slice(0, STATE_LIMIT)}… (cut)` : text}`;
}

function hideValues(map: object | undefined): Record<string, string> | undefined {
  return map && Object.fromEntries(Object.keys(map).map((key) => [key, "(hidden)"]));
}
