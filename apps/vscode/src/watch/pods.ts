// The tree's branch of a deployed operator's Pods.
import type { Mirror, Replica } from "@trimtab/protocol";
import { describeStanding, describeTrouble } from "@trimtab/protocol/wording";
import { crashOf, isCutOff } from "./health.ts";
import { type Note, sentenceRows } from "./nodes.ts";

/** The branch, if the operator is watched through a relay. */
export function podsOf({ roster, replicas }: Mirror): Note[] {
  if (!roster) return [];
  const cutOff = replicas.filter(isCutOff).length;
  const { namespace, problem } = roster;
  const count = cutOff > 0 ? `${cutOff} of ${replicas.length} cannot be reached` : `${replicas.length}`;
  const unlisted: Note[] = problem
    ? [{ id: "pods problem", type: "note", text: "This list may be old", detail: problem, icon: "warning" }]
    : [];
  const pods = replicas.toSorted((a, b) => `${a.shard} ${a.pod}`.localeCompare(`${b.shard} ${b.pod}`));
  return [
    {
      id: "pods",
      type: "note",
      text: "Pods",
      detail: cutOff > 0 ? count : `${count} in ${namespace}`,
      icon: cutOff > 0 || problem ? "warning" : "server",
      children: [...unlisted, ...pods.map(podNote)],
    },
  ];
}

// The names of an operator's Pods differ only in their ends, which a narrow view would cut off.
function podNote(replica: Replica): Note {
  const { pod = "" } = replica;
  const trouble = describeTrouble(replica);
  // VS Code opens a row by itself only when its id is new.
  const id = `pod ${pod} ${trouble ? "in trouble" : "well"}`;
  const text = describeStanding(replica);
  return {
    id,
    type: "note",
    text: text.charAt(0).toUpperCase() + text.slice(1),
    detail: pod.replace(/^.+-(?=.)/, "…-"),
    tooltip: `Pod ${pod}: ${text}`,
    icon: iconOf(replica),
    children: sentenceRows(id, trouble ?? ""),
  };
}

function iconOf(replica: Replica): Note["icon"] {
  if (crashOf(replica)?.isOver === false) return "error";
  if (isCutOff(replica)) return "warning";
  const { link, operator } = replica;
  const isWorking = link === "live" && operator?.state === "ready" && operator.replica?.role !== "standby";
  return isWorking ? "vm-running" : "vm-outline";
}
