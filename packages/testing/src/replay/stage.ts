// The clusters of one replay. Each has its part of the record, and a tenant shares the objects of the operator's own.
import { type ControllerDefinition, type Identity, kindsOf } from "@trimtab/core/replay";
import { isRemote, type RunRecord } from "@trimtab/protocol";
import type { RecordedClock } from "./clock.ts";
import { Cluster, type ClusterParts } from "./cluster.ts";
import { Discovery } from "./discovery.ts";
import { Gaps } from "./gaps.ts";
import { Journal } from "./journal.ts";
import { Objects } from "./objects.ts";
import type { ReplayOptions } from "./options.ts";
import { Recording } from "./recording.ts";
import { servedKinds } from "./served.ts";
import type { Source } from "./source.ts";

/** What a replay works with in one cluster. */
export interface Stage extends ClusterParts {
  /** Absent for the operator's own cluster and rights. */
  readonly name: string | undefined;
  readonly cluster: Cluster;
  readonly clock: RecordedClock;
  readonly record: RunRecord | undefined;
  readonly definition: ControllerDefinition;
  /** The ids of the optional kinds of which nobody has said whether they are served. */
  readonly doubtful: ReadonlySet<string>;
}

/** What the stages are made from. */
export interface StageSources extends Source, Pick<ReplayOptions, "objects" | "children" | "exec"> {
  readonly identity: Identity;
  readonly clock: RecordedClock;
}

/** The stages of one replay. */
export class Stages {
  readonly home: Stage;
  /** Those that the run has opened, by name. */
  readonly others = new Map<string, Stage>();
  readonly #sources: StageSources;
  readonly #shared = { journal: new Journal(), gaps: new Gaps() };

  constructor(sources: StageSources) {
    this.#sources = sources;
    this.home = this.#make(undefined, undefined);
  }

  open(name: string): Stage {
    const stage = this.others.get(name) ?? this.#make(name, this.home.objects);
    this.others.set(name, stage);
    return stage;
  }

  #make(name: string | undefined, home: Objects | undefined): Stage {
    const { definition, identity, subject, clock, exec, record: whole } = this.#sources;
    const isOnServer = ({ cluster }: Placed): boolean => serverOf(cluster) === serverOf(name);
    const others = this.#sources.objects?.filter(isOnServer) ?? [];
    const children = this.#sources.children?.filter(isOnServer) ?? [];
    const given = [...others, ...children];
    const record = whole && partOf(whole, ({ cluster }) => cluster === name);
    const objects =
      home && !isRemote(name)
        ? home
        : new Objects({
            record: whole && partOf(whole, isOnServer),
            subject,
            owner: home?.subject,
            kind: definition.kind,
            objects: others,
            children,
            identity,
            formerManagers: definition.takeOver.fieldManagers,
          });
    const { unserved, doubtful } = servedKinds(definition, record, given, name);
    const discovery = new Discovery({
      recorded: record?.kinds ?? [],
      given: given.map(({ kind }) => kind),
      declared: kindsOf(definition),
      unserved,
      objects,
    });
    const recording = new Recording(record ?? { reads: [], writes: [] });
    const parts = { ...this.#shared, objects, recording, discovery, unserved, exec };
    return { ...parts, name, cluster: new Cluster(parts), clock, record, definition, doubtful };
  }
}

interface Placed {
  readonly cluster?: string | undefined;
}

function serverOf(cluster: string | undefined): string | undefined {
  return isRemote(cluster) ? cluster : undefined;
}

function partOf(record: RunRecord, isIn: (placed: Placed) => boolean): RunRecord {
  return {
    ...record,
    reads: record.reads.filter(({ target }) => isIn(target)),
    writes: record.writes.filter(({ target }) => isIn(target)),
    related: record.related.filter(({ object }) => isIn(object)),
    kinds: record.kinds?.filter(isIn),
  };
}
