import { FROZEN_FAULT, LOAD_FAULT, type ObjectState, subjectKey } from "@trimtab/protocol";
import {
  describeAge,
  describeAsOf,
  describeCount,
  describeOutage,
  describeStanding,
  describeTrouble,
  describeWatch,
  groupDiagnoses,
} from "@trimtab/protocol/wording";
import { CircleCheck, CircleHelp, Loader, ServerOff, TriangleAlert, Unplug } from "lucide-react";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { useNow, useSession } from "../live/hooks.ts";
import { isConnecting } from "../live/liveness.ts";
import { isFailing, LONG_WAIT, waitingSince } from "../objects/standing.ts";
import { formatNumber } from "../parts/format.ts";
import { Section } from "../parts/layout.tsx";
import { SourceLink } from "../parts/links.tsx";
import { objectsHref } from "../route.ts";
import { DiagnosisItem } from "./diagnosis.tsx";
import { TroubledItem } from "./troubled.tsx";

const MOST_SHOWN = 5;
// For this long after a crash, the operator is not called well.
const RECENT_CRASH = 3_600_000;

/** Pods and watches that are down, faults, diagnoses, and objects that fail or have long been waiting. */
export function Attention() {
  const { mirror, liveness } = useSession();
  const now = useNow();
  const diagnoses = groupDiagnoses(mirror.diagnoses.values());
  // A diagnosis says the same, and more, once a watch has been down for a while.
  const isDiagnosed = diagnoses.some(([{ subject }]) => !subject);
  const watches = [...mirror.watches.values()].filter(
    ({ state }) => !isDiagnosed && (state === "down" || state === "forbidden"),
  );
  // A frozen operator has a banner.
  const faults = [...mirror.faults].filter(([name]) => name !== FROZEN_FAULT);
  const pods = mirror.replicas.filter((replica) => replica.pod && describeTrouble(replica));
  const failing: ObjectState[] = [];
  const waiting: { row: ObjectState; since: number }[] = [];
  for (const row of mirror.objects.values()) {
    const since = waitingSince(row);
    if (isFailing(row)) failing.push(row);
    else if (since !== undefined && (row.asOf ?? now) - since >= LONG_WAIT) waiting.push({ row, since });
  }
  const longest = waiting.sort((left, right) => left.since - right.since).map(({ row }) => row);
  const findings = [pods, faults, diagnoses, watches];
  const count = [...findings, failing, waiting].reduce((sum, { length }) => sum + length, 0);
  if (count === 0) return <NoFindings now={now} />;

  const beyond = (lists: readonly unknown[][]) =>
    lists.reduce((sum, { length }) => sum + Math.max(0, length - MOST_SHOWN), 0);
  const [moreFindings, moreObjects] = [beyond(findings), beyond([failing, waiting])];
  const { asOf, isDown } = liveness;
  const doubt = asOf === undefined ? "" : isDown ? `, ${describeAsOf(asOf, now)}` : " known";
  return (
    <Section title="Needs attention" aside={formatNumber(count) + doubt}>
      <ul className="card findings">
        {pods.length > 0 && (
          <Finding icon={ServerOff} title={`${describeCount(pods.length, "Pod")} in trouble`}>
            {pods.slice(0, MOST_SHOWN).map((replica) => (
              <p key={replica.pod}>
                <strong>{replica.pod}</strong> <span className="muted">{describeStanding(replica)}</span>
              </p>
            ))}
          </Finding>
        )}
        {faults.slice(0, MOST_SHOWN).map(([name, { error, since, source }]) => (
          <Finding
            key={name}
            icon={TriangleAlert}
            title={name === LOAD_FAULT ? "Code does not load" : "Fault"}
          >
            <p className="message">{error.message}</p>
            <p className="facts">
              <span>Began {describeAge(since, now)}</span>
              <SourceLink source={source} />
            </p>
          </Finding>
        ))}
        {diagnoses.slice(0, MOST_SHOWN).map(([diagnosis, ...others]) => (
          <DiagnosisItem
            key={diagnosis.id}
            diagnosis={diagnosis}
            others={others.length}
            now={now}
            withSubject
          />
        ))}
        {watches.slice(0, MOST_SHOWN).map((watch) => (
          <Finding key={watch.id} icon={Unplug} title={`Watch ${watch.state}`}>
            <p>{describeWatch(watch)}</p>
          </Finding>
        ))}
        {[...failing.slice(0, MOST_SHOWN), ...longest.slice(0, MOST_SHOWN)].map((row) => (
          <TroubledItem key={subjectKey(row)} row={row} now={now} />
        ))}
        {moreObjects + moreFindings > 0 && (
          <li className="more">
            {moreObjects > 0 && <a href={objectsHref()}>{describeCount(moreObjects, "more object")}</a>}
            {moreFindings > 0 && <span className="muted">{describeCount(moreFindings, "more finding")}</span>}
          </li>
        )}
      </ul>
    </Section>
  );
}

function Finding({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children: ReactNode }) {
  return (
    <li>
      <span className="state bad">
        <Icon aria-hidden />
        {title}
      </span>
      <div>{children}</div>
    </li>
  );
}

function NoFindings({ now }: { now: number }) {
  const { mirror, liveness } = useSession();
  const { outages } = liveness;
  if (outages.length > 0) {
    const isEarly = outages.every(isConnecting);
    return (
      <p className="card all-well">
        <span className="state plain">
          {isEarly ? <Loader aria-hidden /> : <CircleHelp aria-hidden />}
          {isEarly ? "Catching up" : "What needs attention is not known"}
        </span>
        {!isEarly && <span className="muted">{outages.map(describeOutage).join(". ")}.</span>}
      </p>
    );
  }
  const hasCrashed = mirror.replicas.some(
    ({ operator }) => now - (operator?.crash?.time ?? 0) < RECENT_CRASH,
  );
  if (hasCrashed || !mirror.operator) return null;
  return (
    <p className="card all-well">
      <span className="state good">
        <CircleCheck aria-hidden />
        Nothing needs attention
      </span>
      <span className="muted">
        No diagnosis stands, no watch is down, and no object is failing, stalled or long in waiting.
      </span>
    </p>
  );
}
