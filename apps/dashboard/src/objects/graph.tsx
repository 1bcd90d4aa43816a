// What an object reads, the object, and what it owns. It is always a star, so CSS can lay it out, and it
// stays a list to a keyboard and a screen reader.
import type { ObjectDetail, ObjectRef, Related } from "@trimtab/protocol";
import { describeWay, isRemote } from "@trimtab/protocol/record";
import { describeAge, describeRelated } from "@trimtab/protocol/wording";
import { useState } from "react";
import { useSession } from "../live/hooks.ts";
import { Section } from "../parts/layout.tsx";
import { lookOf, StateBadge, type State } from "../parts/state.tsx";
import { objectHref } from "../route.ts";

const FIRST_NODES = 12;

/** The graph of one object. */
export function Graph({ detail, state, now }: { detail: ObjectDetail; state: State; now: number }) {
  const { object, related, children, readyChildren, last, paused, asOf } = detail;
  // The children of an object go when it does, and no run sees that. Nor does any see a change during a pause.
  const isLeaving = state === "gone" || state === "deleting";
  const isOld = isLeaving || paused || asOf !== undefined;
  const seen = `As its last run saw them${last ? `, ${describeAge(last.ended, now)}` : ""}`;
  const branch = (label: string, relation: Related["relation"]) => (
    <Branch
      label={label}
      entries={related.filter((entry) => entry.relation === relation)}
      from={object.namespace}
      withStates={!isLeaving}
    />
  );
  return (
    <Section
      title="Reads and children"
      aside={
        isLeaving
          ? "What it had. They may be gone."
          : isOld
            ? seen
            : children > 0 && `${readyChildren} of ${children} children ready`
      }
    >
      <div className="card graph" data-old={isOld || undefined}>
        {branch("Reads", "read")}
        <div className="hub">
          <Node object={object} state={state} from={object.namespace} />
        </div>
        {branch("Owns", "child")}
      </div>
    </Section>
  );
}

interface BranchProps {
  readonly label: string;
  readonly entries: readonly Related[];
  readonly from: string | undefined;
  readonly withStates: boolean;
}

function Branch({ label, entries, from, withStates }: BranchProps) {
  const controllers = useSession().mirror.operator?.controllers ?? [];
  const [isWhole, setWhole] = useState(false);
  if (entries.length === 0) return null;
  const isCut = !isWhole && entries.length > FIRST_NODES;
  // When some must be left out, it should be those that are fine.
  const shown = isCut
    ? entries
        .toSorted((left, right) => Number(left.state === "ready") - Number(right.state === "ready"))
        .slice(0, FIRST_NODES - 1)
    : entries;
  return (
    <div className={`branch ${label.toLowerCase()}`}>
      <span className="edge" aria-hidden>
        {label.toLowerCase()}
      </span>
      <ul aria-label={label}>
        {shown.map((entry) => {
          const { object, state, message } = entry;
          const controller = controllers.find(
            ({ kind }) => kind.kind === object.kind && kind.apiVersion === object.apiVersion,
          );
          const href =
            controller && state !== "absent" && !isRemote(object.cluster)
              ? objectHref({ controller: controller.name, object })
              : undefined;
          return (
            <li
              key={`${object.cluster} ${object.apiVersion} ${object.kind} ${object.namespace} ${object.name}`}
              title={withStates ? describeRelated(entry, from) : undefined}
            >
              <Node object={object} from={from} href={href} {...(withStates && { state, message })} />
            </li>
          );
        })}
        {isCut && (
          <li>
            <button onClick={() => setWhole(true)}>Show {entries.length - shown.length} more</button>
          </li>
        )}
      </ul>
    </div>
  );
}

interface NodeProps {
  readonly object: ObjectRef;
  /** Absent if it is not known. */
  readonly state?: State;
  readonly from: string | undefined;
  readonly message?: string | undefined;
  readonly href?: string | undefined;
}

function Node({ object: { kind, namespace, name, cluster }, state, from, message, href }: NodeProps) {
  const shown = namespace && namespace !== from ? `${namespace}/${name}` : name;
  return (
    <div
      className={
        !state || state === "absent" || state === "gone" ? "node absent" : `node ${lookOf(state).tone}`
      }
    >
      <span className="muted">{kind}</span>
      {state && <StateBadge state={state} />}
      <strong>{href ? <a href={href}>{shown}</a> : shown}</strong>
      {cluster && <span className="muted note">{describeWay(cluster).trim()}</span>}
      {message && <span className="muted note">{message}</span>}
    </div>
  );
}
