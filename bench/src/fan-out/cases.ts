// The ways in which one object comes to depend on many, or many on one.
import { ConfigMap } from "trimtab/kinds";
import { createAll, pathOf } from "../api-server.ts";
import type { Stage } from "../comparison/stage.ts";
import type { Workload } from "../contenders/contenders.ts";
import { Member } from "./kinds.ts";

const MEMBERS_EACH = 10;

/** What the Clusters of one workload read. */
export interface Case {
  readonly workload: Workload;
  /** How many Clusters it has, as a share of the benchmark's size. */
  readonly share: number;
  /** Creates what `size` Clusters read. */
  fill(stage: Stage, size: number): Promise<void>;
  /** What the status of each must say. */
  readonly summary: (size: number) => string;
  /** A change to what they read. A case without one is Trimtab's alone. */
  readonly edit?: Edit;
}

/** Two merge patches of one object, and what the first must bring about. */
export interface Edit {
  readonly path: string;
  readonly change: object;
  readonly undo: object;
  /** How many of the Clusters must then have this summary. */
  affected(size: number): number;
  readonly summary: string;
}

/** All read one ConfigMap. */
export const READ_ONE: Case = {
  workload: "read-one",
  share: 1,
  fill: ({ plane, signal }) =>
    createAll(plane, pathOf(ConfigMap), { count: 1, signal }, () => ({
      metadata: { name: "settings" },
      data: { version: "first" },
    })),
  summary: () => "first",
  edit: {
    path: `${pathOf(ConfigMap)}/settings`,
    change: { data: { version: "second" } },
    undo: { data: { version: "first" } },
    affected: (size) => size,
    summary: "second",
  },
};

/** Each lists the ten Members that refer to it, and adds up their weights. */
export const LIST_MEMBERS: Case = {
  workload: "list-members",
  share: 1,
  fill: ({ plane, signal }, size) =>
    createAll(plane, pathOf(Member), { count: size * MEMBERS_EACH, signal }, (index) => ({
      apiVersion: Member.apiVersion,
      kind: Member.kind,
      metadata: { name: `member-${index}` },
      spec: { clusterRef: `cluster-${index % size}`, weight: 1 },
    })),
  summary: () => `${MEMBERS_EACH}`,
  edit: {
    path: `${pathOf(Member)}/member-0`,
    change: { spec: { weight: 2 } },
    undo: { spec: { weight: 1 } },
    affected: () => 1,
    summary: `${MEMBERS_EACH + 1}`,
  },
};

/** Each of N lists the same N ConfigMaps. */
export const LIST_ALL: Case = {
  workload: "list-all",
  share: 1 / 2,
  fill: ({ plane, signal }, count) =>
    createAll(plane, pathOf(ConfigMap), { count, signal }, (index) => ({
      metadata: { name: `map-${index}` },
      data: { index: `${index}` },
    })),
  summary: String,
};

/** Each lists its own kind, so that every status that is written changes what all have read. */
export const LIST_OWN: Case = { workload: "list-own", share: 1 / 4, fill: async () => {}, summary: String };
