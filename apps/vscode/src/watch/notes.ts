// The rows at the top of the tree: what is wrong beyond one run, and the rollouts under way.
import type { Outage, Replica } from "@trimtab/protocol";
import { FROZEN_FAULT, LOAD_FAULT } from "@trimtab/protocol/messages";
import { type Crash, describeObject } from "@trimtab/protocol/record";
import {
  describeCrashTime,
  describeOutage,
  describeOutageCause,
  describeRollout,
  describeSource,
  diagnosisTitle,
  groupDiagnoses,
} from "@trimtab/protocol/wording";
import { workspace } from "vscode";
import { crashOf, levelOf, whyNotLoaded } from "./health.ts";
import { clockOf, type Note, sentenceRows } from "./nodes.ts";
import type { Blame, Link, Session } from "./session.ts";

const MOST_NOTES = 10;

/** The notes of a link, the gravest first. */
export function notesOf(session: Session, link: Link): Note[] {
  const { outages, replicas, diagnoses, rollouts } = link.mirror;
  const place: Place = (blame) => {
    const now = session.locate(blame);
    const moved = now && { file: workspace.asRelativePath(now.uri), line: now.range.start.line + 1 };
    return describeSource({ ...blame.source, ...moved });
  };
  // While the address itself does not answer, the view's message says so, and only a last word adds to that.
  const told = outages.filter(({ reason }) => session.live || reason === "crashed" || reason === "stopped");
  const troubles = [
    ...told.map((outage) => outageNote(outage, link, place)),
    ...faultNotes(link, place),
    ...replicas.flatMap((replica) =>
      told.some((it) => isCrashOf(it, replica)) ? [] : crashNote(replica, place),
    ),
    ...groupDiagnoses(diagnoses.values()).map(([diagnosis, ...others]): Note => ({
      id: `diagnosis ${diagnosis.id}`,
      type: "note",
      text: diagnosisTitle(diagnosis) + (others.length > 0 ? ` in ${others.length + 1} objects` : ""),
      detail: `${diagnosis.message} ${diagnosis.fix}`,
      icon: "warning",
    })),
  ];
  const progress = [...(session.live ? rollouts : [])].map(([controller, rollout]): Note => ({
    id: `rollout ${controller}`,
    type: "note",
    text: `Rollout of ${controller}`,
    detail: describeRollout(rollout),
    icon: "sync",
  }));
  return [...troubles.slice(0, MOST_NOTES), ...progress];
}

type Place = (blame: Blame) => string;

function isCrashOf({ reason, replica }: Outage, { pod }: Replica): boolean {
  return reason === "crashed" && replica?.pod === pod;
}

function outageNote(outage: Outage, { mirror }: Link, place: Place): Note {
  const id = `outage ${outage.shard} ${outage.reason}`;
  const level = levelOf(outage);
  const icon = level === "error" || level === "warning" ? level : "info";
  const note = { id, type: "note", text: describeOutage(outage), icon } as const;
  const crash = outage.reason === "crashed" && outage.replica?.operator?.crash;
  if (crash) return { ...note, detail: clockOf(crash.time), children: crashRows(id, crash, place) };
  const cause = mirror.faults.get(FROZEN_FAULT)?.error.message ?? describeOutageCause(outage);
  // The view's message names a standby's leader.
  const isSaid = outage.reason === "no-leader" && level === "idle";
  return cause && !isSaid ? { ...note, children: sentenceRows(id, cause) } : note;
}

/** A crash that no outage tells of: a standby's, or one that a new start or another leader has made good. */
function crashNote(replica: Replica, place: Place): Note[] {
  const crash = crashOf(replica);
  if (!crash) return [];
  const id = `crash ${replica.pod} ${crash.time}`;
  const who = replica.pod === undefined ? "The start before this" : "A Pod";
  const text = `${who} crashed at ${describeCrashTime(crash, clockOf(crash.time))}`;
  const children = crashRows(id, crash, place);
  return [{ id, type: "note", text, detail: replica.pod ?? "", icon: "warning", children }];
}

function crashRows(id: string, { error, source, run }: Crash, place: Place): Note[] {
  return [
    ...errorRows(id, `${error.name}: ${error.message}`, source && { source }, place),
    ...(run ? sentenceRows(`${id} run`, `In a run of ${describeObject(run.object)}`) : []),
  ];
}

function faultNotes({ mirror }: Link, place: Place): Note[] {
  // A frozen process is told of as an outage.
  const faults = [...mirror.faults].filter(([name]) => name !== FROZEN_FAULT);
  return faults.map(([name, { error, source }]): Note => {
    const id = `fault ${name}`;
    if (name !== LOAD_FAULT) return { id, type: "note", text: error.message, icon: "warning" };
    const children = errorRows(id, whyNotLoaded(error), source && { source, isOfLoad: true }, place);
    return { id, type: "note", text: "The last save did not load", icon: "error", children };
  });
}

function errorRows(id: string, message: string, blame: Note["blame"], place: Place): Note[] {
  const rows = sentenceRows(id, message, blame);
  if (!blame) return rows;
  return [...rows, { id: `${id} place`, type: "note", text: place(blame), icon: "go-to-file", blame }];
}
