import { subjectKey, type Diagnosis, type ObjectState } from "@trimtab/protocol";
import { describeAge, describeAsOf, diagnosisTitle } from "@trimtab/protocol/wording";
import { RefreshCw, Stethoscope } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useNow, useSession } from "../live/hooks.ts";
import { formatNumber } from "../parts/format.ts";
import { ListFoot } from "../parts/held.tsx";
import { ObjectName } from "../parts/links.tsx";
import { StateBadge, stateOf, type State } from "../parts/state.tsx";
import { Cell, Table } from "../parts/table.tsx";
import { objectHref } from "../route.ts";
import { hindranceOf, messageOf } from "./standing.ts";

interface ObjectTableProps {
  /** Names the list with its filters. */
  readonly list: string;
  readonly chosen: readonly ObjectState[];
  readonly diagnosed: ReadonlyMap<string, readonly Diagnosis[]>;
  /** Shown when there are no rows. */
  readonly children: ReactNode;
}

const COLUMNS = {
  subject: "Object",
  outcome: "State",
  cause: "Why",
  children: "Children ready",
  count: "Runs",
  time: "Last run",
};

/** Objects. While the pointer is on them they keep their places, so that no row moves from under a click. */
export function ObjectTable({ list, chosen, diagnosed, children }: ObjectTableProps) {
  const { mirror } = useSession();
  const now = useNow();
  const [held, setHeld] = useState<readonly ObjectState[]>();
  if (held?.length === 0) setHeld(undefined);
  const rows = held ?? chosen;
  if (rows.length === 0) return children;

  const kinds = mirror.operator?.controllers.map(({ kind }) => kind.kind) ?? [];
  const isShared = new Set(kinds).size < kinds.length;
  const current = (listed: ObjectState): { row: ObjectState; state: State } => {
    const row = mirror.objects.get(subjectKey(listed));
    return row ? { row, state: stateOf(row) } : { row: listed, state: "gone" };
  };
  const changes = held && describeChanges(held, chosen, mirror.objects);
  return (
    <div
      className="feed"
      data-held={held !== undefined}
      onPointerMove={() => setHeld(rows)}
      onPointerLeave={() => setHeld(undefined)}
    >
      {changes && (
        <button className="primary held-back" onClick={() => setHeld(chosen)}>
          <RefreshCw aria-hidden />
          {changes}
        </button>
      )}
      <Table
        label="Objects"
        list={list}
        className="objects"
        columns={COLUMNS}
        rows={rows}
        keyOf={subjectKey}
        marksOf={(listed) => {
          const { row, state } = current(listed);
          const { namespace, name } = row.object;
          return {
            "data-object": namespace ? `${namespace}/${name}` : name,
            "data-state": state,
            "data-old": row.asOf !== undefined || undefined,
          };
        }}
        cells={(listed) => (
          <Cells
            {...current(listed)}
            diagnosis={diagnosed.get(subjectKey(listed))?.[0]}
            now={now}
            withController={isShared}
          />
        )}
      />
      <ListFoot heldWhile={held && "you point at it"}>Those in trouble come first.</ListFoot>
    </div>
  );
}

/** How the list would differ if it were not held: `2 new, 1 gone`. */
function describeChanges(
  held: readonly ObjectState[],
  chosen: readonly ObjectState[],
  objects: ReadonlyMap<string, ObjectState>,
): string {
  const keys = new Set(held.map(subjectKey));
  const added = chosen.filter((row) => !keys.has(subjectKey(row))).length;
  const gone = [...keys].filter((key) => !objects.has(key)).length;
  const counts = { new: added, gone, "no longer matching": held.length + added - gone - chosen.length };
  return Object.entries(counts)
    .flatMap(([word, count]) => (count > 0 ? `${formatNumber(count)} ${word}` : []))
    .join(", ");
}

interface CellsProps {
  readonly row: ObjectState;
  readonly state: State;
  readonly diagnosis: Diagnosis | undefined;
  readonly now: number;
  readonly withController: boolean;
}

function Cells({ row, state, diagnosis, now, withController }: CellsProps) {
  const { object, controller, last, paused, runs, children, readyChildren } = row;
  const isGone = state === "gone";
  const isLeaving = isGone || state === "deleting";
  const message = isGone ? undefined : messageOf(row);
  const hindrance = !isGone && hindranceOf(row);
  return (
    <>
      <Cell column="subject">
        <a className="row-link" href={objectHref(row)} title={message}>
          <ObjectName object={object} />
        </a>
        {withController && <span className="muted"> · {controller}</span>}
      </Cell>
      <Cell column="outcome">
        <StateBadge state={state} />
      </Cell>
      <Cell column={message ? "cause" : "cause muted"}>
        {hindrance && <StateBadge state={hindrance} />}
        {diagnosis && (
          <span className="state stalled" title={diagnosis.message}>
            <Stethoscope aria-hidden />
            {diagnosisTitle(diagnosis)}
          </span>
        )}
        {message || (!paused && !isLeaving && last?.reason)}
      </Cell>
      <Cell column="children">{children > 0 && !isLeaving ? `${readyChildren} of ${children}` : "–"}</Cell>
      <Cell column="count">{formatNumber(runs)}</Cell>
      <Cell column="time">{isGone ? "–" : describeLastRun(row, now)}</Cell>
    </>
  );
}

function describeLastRun({ asOf, running, last }: ObjectState, now: number): string {
  if (asOf !== undefined) return describeAsOf(asOf, now);
  if (running) return "running";
  return last ? describeAge(last.ended, now) : "–";
}
