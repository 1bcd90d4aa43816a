import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import type { Listed } from "../live/feed.ts";
import { replaceRoute } from "../live/hooks.ts";
import type { Query } from "../route.ts";
import { useEscapeTo } from "./detail.tsx";
import { FeedTable, type FeedTableProps } from "./feed-table.tsx";
import { type Choices, Toolbar } from "./filters.tsx";
import { Notice } from "./layout.tsx";

interface FeedPageProps<Item> extends FeedTableProps<Item> {
  readonly title: string;
  readonly choices: Choices;
  /** The filters that are in force, which leaves out a word in the address that is not known. */
  readonly inForce: Query;
  /** The view of the selected entry. */
  readonly detail: ReactNode;
}

/** A feed with its filters, and the selected entry beside it. Its children are shown while nothing has happened. */
export function FeedPage<Item extends Listed>({
  title,
  choices,
  inForce,
  detail,
  children,
  ...table
}: FeedPageProps<Item>) {
  const { layout, selected, query } = table;
  const { noun, hrefOf } = layout;
  const change = (changed: Query): void => replaceRoute(hrefOf(selected, { ...query, ...changed }));
  const listHref = hrefOf(undefined, query);
  useEscapeTo(listHref);

  return (
    <div className={selected ? "split has-detail" : "split"}>
      <div className="list">
        {!selected && <h1 className="unseen">{title}</h1>}
        <Toolbar what={`${noun}s`} query={inForce} choices={choices} onChange={change} />
        <FeedTable {...table}>
          {listHref === hrefOf() ? (
            children
          ) : (
            <Notice icon={SearchX} title={`No ${noun} matches`}>
              <p>
                One that does will appear here. <a href={hrefOf(selected)}>Clear the filters</a> to see all.
              </p>
            </Notice>
          )}
        </FeedTable>
      </div>
      {detail}
    </div>
  );
}
