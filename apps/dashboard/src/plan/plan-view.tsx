// Loaded on demand, with the wording of plans.
import { memberName, outlineOf, type PlanSection } from "@trimtab/protocol/plan";
import { describeAge } from "@trimtab/protocol/wording";
import { useMemo } from "react";
import { replaceRoute, useNow, useTitle } from "../live/hooks.ts";
import { Toolbar } from "../parts/filters.tsx";
import { Section } from "../parts/layout.tsx";
import { planHref } from "../route.ts";
import { Group } from "./group.tsx";
import { classOf, Items, Paged } from "./items.tsx";
import type { PlanProps } from "./lazy.tsx";

const OPEN_GROUPS = 3;

/** A plan: the answer, and then the detail. */
export default function PlanView({ plan, view, query }: PlanProps) {
  const { title, place, answer, sections } = useMemo(() => outlineOf(plan), [plan]);
  const wanted = (query.q ?? "").trim().toLowerCase();
  const shown = useMemo(() => (wanted ? narrowed(sections, wanted) : sections), [sections, wanted]);
  const tone = (["bad", "warning", "good"] as const).find((each) =>
    answer.some((item) => item.tone === each),
  );
  useTitle(title);
  return (
    <div className="page reading plan" tabIndex={-1}>
      <div>
        <div className="title-row">
          <h1>{title}</h1>
        </div>
        <p className="facts">
          <span>{place}</span>
          <Age time={plan.time} />
        </p>
      </div>
      <ul className={`verdict ${classOf(tone)}`} aria-label="Answer">
        {answer.map((item) => (
          <li key={item.text} className={`toned ${classOf(item.tone)}`}>
            {item.text}
          </li>
        ))}
      </ul>
      {plan.objects.length > 0 && (
        <Toolbar
          what="objects by name"
          query={query}
          choices={{}}
          onChange={(changed) => replaceRoute(planHref(view, changed))}
        />
      )}
      {wanted && shown.length === 0 && (
        <p className="muted" role="status">
          No object of that name is listed. A plan leaves out those that would not change, and those outside
          its scope.
        </p>
      )}
      {shown.map((section) => (
        <Section key={`${section.title} ${wanted}`} title={section.title}>
          {section.items[0]?.members ? (
            <Paged all={section.items}>
              {(group, index) => (
                <Group key={index} group={group} open={index < OPEN_GROUPS} isSearched={wanted !== ""} />
              )}
            </Paged>
          ) : (
            <div className="card">
              <Items items={section.items} />
            </div>
          )}
        </Section>
      ))}
    </div>
  );
}

function Age({ time }: { time: number }) {
  const now = useNow();
  return (
    <span>
      Made {describeAge(time, now)}, at {new Date(time).toLocaleString()}. The cluster may have changed since.
    </span>
  );
}

/** The groups that have an object of this name, with only those objects. */
function narrowed(sections: readonly PlanSection[], wanted: string): PlanSection[] {
  return sections.flatMap(({ title, items }) => {
    const groups = items.flatMap((group) => {
      const members = group.members?.filter(({ object }) =>
        memberName(object).toLowerCase().includes(wanted),
      );
      return members?.length ? [{ ...group, members }] : [];
    });
    return groups.length > 0 ? [{ title, items: groups }] : [];
  });
}
