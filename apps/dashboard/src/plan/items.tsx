import type { PlanItem, Tone } from "@trimtab/protocol/plan";
import { useState, type ReactNode } from "react";
import { formatNumber } from "../parts/format.ts";
import { Fold } from "../parts/layout.tsx";
import { SourceLink } from "../parts/links.tsx";
import { Yaml } from "../parts/yaml.tsx";

const CLASSES: Record<Tone, string> = { bad: "bad", warning: "pending", good: "good", quiet: "plain" };
const FIRST_PAGE = 20;
const LATER_PAGES = 500;

/** The class that colours a tone. */
export function classOf(tone: Tone | undefined): string {
  return tone ? CLASSES[tone] : "neutral";
}

/** The first few of a list that may have thousands, and more on request. */
export function Paged<T>({
  all,
  children,
}: {
  all: readonly T[];
  children: (each: T, index: number) => ReactNode;
}) {
  const [shown, setShown] = useState(FIRST_PAGE);
  const rest = all.length - shown;
  return (
    <>
      {all.slice(0, shown).map(children)}
      {rest > 0 && (
        <button className="more" onClick={() => setShown(shown + LATER_PAGES)}>
          {rest > LATER_PAGES ? `Show ${LATER_PAGES} more of ${formatNumber(rest)}` : `Show ${rest} more`}
        </button>
      )}
    </>
  );
}

/** What a plan tells, with the diff of each write. */
export function Items({ items }: { items: readonly PlanItem[] }) {
  return (
    <div className="folds">
      <Paged all={items}>
        {(item, index) => <Item key={index} item={item} isEarly={index < FIRST_PAGE} />}
      </Paged>
    </div>
  );
}

function Item({
  item: { text, tone, source, write, minor, items = [] },
  isEarly,
}: {
  item: PlanItem;
  isEarly: boolean;
}) {
  const words = <span className={`toned ${classOf(tone)}`}>{text}</span>;
  return (
    <div className="write">
      {write ? (
        <Fold summary={words} open={isEarly && !minor}>
          {() => <Yaml write={write} />}
        </Fold>
      ) : (
        <p>{words}</p>
      )}
      <SourceLink source={source} />
      {items.length > 0 && (
        <div className="below">
          <Items items={items} />
        </div>
      )}
    </div>
  );
}
