import { subjectKey, type Diagnosis, type ObjectState } from "@trimtab/protocol";
import { describeAge, diagnosesByObject, diagnosisTitle } from "@trimtab/protocol/wording";
import { Inbox, Loader, SearchX, Stethoscope } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import { replaceRoute, useNow, useSession, useTitle } from "../live/hooks.ts";
import { Toolbar, usePlaces } from "../parts/filters.tsx";
import { formatNumber } from "../parts/format.ts";
import { Notice } from "../parts/layout.tsx";
import { ObjectName } from "../parts/links.tsx";
import { OBJECT_STATES, StateBadge, stateOf } from "../parts/state.tsx";
import { Cell, Table } from "../parts/table.tsx";
import { objectHref, objectsHref, type Query } from "../route.ts";
import { chooseObjects } from "./choose.ts";

const COLUMNS = {
  subject: "Object",
  outcome: "State",
  cause: "Why",
  children: "Children ready",
  count: "Runs",
  time: "Last run",
};

/** Every object, those in trouble first. */
export function ObjectsView({ query }: { query: Query }) {
  const { mirror } = useSession();
  const now = useNow();
  const [isPointed, setPointed] = useState(false);
  const { version, loaded, objects, operator } = mirror;
  // The order stays while the pointer is on the table, so that a row does not move from under a click.
  const orderedAt = useRef(version);
  if (!isPointed || !loaded) orderedAt.current = version;
  const diagnosed = useMemo(() => diagnosesByObject(mirror.diagnoses.values()), [mirror, version]);
  const order = useMemo(
    () => chooseObjects(objects.values(), query, diagnosed),
    [objects, query, orderedAt.current],
  );
  const change = (changed: Query): void => replaceRoute(objectsHref({ ...query, ...changed }));
  const choices = { state: OBJECT_STATES, ...usePlaces() };
  const kinds = operator?.controllers.map(({ kind }) => kind.kind) ?? [];
  const isShared = new Set(kinds).size < kinds.length;
  useTitle("Objects");
  return (
    <div className="list">
      <h1 className="unseen">Objects</h1>
      <Toolbar what="objects" query={query} choices={choices} onChange={change}>
        {query.diagnosis && (
          <span>
            Sharing one diagnosis. <a href={objectsHref({ ...query, diagnosis: undefined })}>Show all</a>
          </span>
        )}
        <span className="muted total">
          {formatNumber(order.length)} of {formatNumber(objects.size)}
        </span>
      </Toolbar>
      {order.length > 0 ? (
        <div className="feed" onPointerMove={() => setPointed(true)} onPointerLeave={() => setPointed(false)}>
          <Table
            label="Objects"
            className="objects"
            columns={COLUMNS}
            rows={order}
            keyOf={subjectKey}
            cells={(row) => (
              <Cells
                state={objects.get(subjectKey(row)) ?? row}
                diagnosis={diagnosed.get(subjectKey(row))?.[0]}
                now={now}
                withController={isShared}
              />
            )}
          />
        </div>
      ) : !loaded ? (
        <Notice icon={Loader} title="Loading objects…" />
      ) : objects.size > 0 ? (
        <Notice icon={SearchX} title="No object matches">
          <p>
            <a href={objectsHref()}>Clear the filters</a> to see all.
          </p>
        </Notice>
      ) : (
        <Notice icon={Inbox} title="No objects yet">
          <p>Apply one with kubectl. It appears here with its first run.</p>
        </Notice>
      )}
    </div>
  );
}

function Cells({
  state,
  diagnosis,
  now,
  withController,
}: {
  state: ObjectState;
  diagnosis: Diagnosis | undefined;
  now: number;
  withController: boolean;
}) {
  const { object, controller, last, paused, pause, running, runs, children, readyChildren } = state;
  const deletion = pause?.holdsDeletion ? "Its deletion waits. " : "";
  const message = paused ? deletion + (pause?.reason ?? "") : last?.message;
  return (
    <>
      <Cell column="subject">
        <a className="row-link" href={objectHref(state)} title={message}>
          <ObjectName object={object} />
        </a>
        {withController && <span className="muted"> · {controller}</span>}
      </Cell>
      <Cell column="outcome">
        <StateBadge state={stateOf(state)} />
      </Cell>
      <Cell column={message ? "cause" : "cause muted"}>
        {diagnosis && (
          <span className="state stalled diagnosed" title={diagnosis.message}>
            <Stethoscope aria-hidden />
            {diagnosisTitle(diagnosis)}
          </span>
        )}
        {message || (!paused && last?.reason)}
      </Cell>
      <Cell column="children">{children > 0 ? `${readyChildren} of ${children}` : "–"}</Cell>
      <Cell column="count">{formatNumber(runs)}</Cell>
      <Cell column="time">
        {last && !running ? describeAge(last.ended, now) : paused && !running ? "–" : "running"}
      </Cell>
    </>
  );
}
