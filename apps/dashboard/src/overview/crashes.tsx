import { describeAge, describeCrashTime } from "@trimtab/protocol/wording";
import { Zap } from "lucide-react";
import { useNow, useSession } from "../live/hooks.ts";
import { Section, Stack } from "../parts/layout.tsx";
import { ObjectLink, SourceLink } from "../parts/links.tsx";
import { runsHref } from "../route.ts";

/** What last ended each replica that has crashed, whether or not it has started again. */
export function Crashes() {
  const { replicas } = useSession().mirror;
  const now = useNow();
  const crashes = replicas
    .flatMap(({ pod, operator }) => (operator?.crash ? { ...operator.crash, pod, operator } : []))
    .sort((left, right) => right.time - left.time);
  if (crashes.length === 0) return null;
  return (
    <Section title={crashes.length === 1 ? "Last crash" : "Last crashes"}>
      <ul className="card findings">
        {crashes.map(({ pod, operator, error, source, run, time }) => (
          <li key={pod ?? ""}>
            <span className="state bad">
              <Zap aria-hidden />
              Crashed
            </span>
            <div>
              <p className="message">
                <strong>{error.name}:</strong> {error.message}
              </p>
              {run && (
                <p>
                  In <a href={runsHref(run.id)}>a run</a> of <ObjectLink subject={run} />
                </p>
              )}
              <p className="facts">
                <span>Crashed {describeCrashTime({ error }, describeAge(time, now))}</span>
                {operator.started > time && <span>Started again {describeAge(operator.started, now)}</span>}
                {pod && <span>Pod {pod}</span>}
                <SourceLink source={source} />
              </p>
              {typeof error.stack === "string" && <Stack text={error.stack} open={false} />}
            </div>
          </li>
        ))}
      </ul>
    </Section>
  );
}
