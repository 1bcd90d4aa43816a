// What discovery says in a replay: the kinds that were given or recorded, and else those that any cluster has.
import type { Kind, KubeObject } from "@trimtab/core";
import { type ApiRequest, kindId } from "@trimtab/core/client";
import { valueAt } from "@trimtab/core/json";
import * as builtIn from "@trimtab/core/kinds";
import { describeWay, type RecordedKind } from "@trimtab/protocol";
import { type Gaps, givenCall } from "./gaps.ts";
import type { Objects } from "./objects.ts";
import { errorFrom } from "./recording.ts";

/** What is known of one cluster's kinds. */
export interface KindSources {
  readonly recorded: readonly RecordedKind[];
  /** Those given by hand. Nothing that the record says of them counts. */
  readonly given: readonly Kind[];
  readonly declared: readonly Kind[];
  /** The ids of the kinds that are not served. */
  readonly unserved: ReadonlySet<string>;
  readonly objects: Objects;
}

/** The discovery of one cluster. */
export class Discovery {
  readonly #sources: KindSources;
  readonly #failed: readonly RecordedKind[];

  constructor(sources: KindSources) {
    const given = sources.given.map(kindId);
    this.#sources = sources;
    this.#failed = sources.recorded.filter((kind) => kind.error && !given.includes(kindId(kind)));
  }

  /** The body of the answer to a request for an API version's kinds, or for all versions. */
  answer(request: ApiRequest): object {
    const { apiVersion } = request.kind;
    const failed = this.#failed.find((kind) => kind.apiVersion === apiVersion && !kind.plural);
    if (failed?.error) throw errorFrom(failed.error, request);
    const served = this.#served();
    if (request.path === "/api" || request.path === "/apis")
      return { versions: [...new Set(served.map((kind) => kind.apiVersion))] };
    const resources = served
      .filter((kind) => kind.apiVersion === apiVersion)
      .map(({ kind, plural, scope }) => ({ name: plural, kind, namespaced: scope === "Namespaced" }));
    return { resources };
  }

  /** Throws the error with which the recorded run failed to list a kind's children, if it did. */
  checkListable(request: ApiRequest): void {
    const failed = this.#failed.find((kind) => kindId(kind) === kindId(request.kind));
    if (failed?.error) throw errorFrom(failed.error, request);
  }

  /** Notes a gap for a kind that the replay did not find, unless it is known not to be served. */
  noteUnknown(gaps: Gaps, sought: RecordedKind): void {
    const { apiVersion, kind, cluster, plural, error } = sought;
    if (plural || error || this.#sources.unserved.has(kindId(sought))) return;
    const [present, absent] = ["[]", '"not served"'].map((what) => givenCall(sought, what));
    gaps.note(
      "missing",
      `The run looked up ${kind} (${apiVersion})${describeWay(cluster)}, and nothing says whether that is served. ` +
        `Pass objects: [${present}] if it is, or ${absent}.`,
    );
  }

  #served(): RecordedKind[] {
    const { recorded, given, declared, unserved, objects } = this.#sources;
    const defined = objects.list(builtIn.CustomResourceDefinition).flatMap(definedBy);
    const all: RecordedKind[] = [...Object.values(builtIn), ...declared, ...defined, ...recorded, ...given];
    const known = new Map(all.flatMap((kind) => (kind.plural ? [[kindId(kind), kind]] : [])));
    return [...known].flatMap(([id, kind]) => (unserved.has(id) ? [] : [kind]));
  }
}

function definedBy(crd: KubeObject): RecordedKind[] {
  const { group, names, scope, versions } = (valueAt(crd, ["spec"]) ?? {}) as {
    group?: string;
    names?: { kind: string; plural: string };
    scope?: Kind["scope"];
    versions?: unknown;
  };
  if (!names || !Array.isArray(versions)) return [];
  return versions
    .filter((version) => valueAt(version, ["served"]))
    .map((version) => `${group}/${String(valueAt(version, ["name"]))}`)
    .map((apiVersion) => ({ apiVersion, kind: names.kind, plural: names.plural, scope }));
}
