import type { Gap } from "@trimtab/protocol";
import { ArrowUp, Loader, TriangleAlert } from "lucide-react";
import { useEffect, useRef, useState, type ComponentType, type ReactNode } from "react";
import type { LiveFeed } from "../live/use-feed.ts";
import type { Query } from "../route.ts";
import { formatNumber } from "./format.ts";
import { Notice } from "./layout.tsx";
import { Cell, Table } from "./table.tsx";

/** How one type of entry is listed. */
export interface FeedLayout<Item> {
  readonly label: string;
  /** What a row is. Its plural is the table's class. */
  readonly noun: "run" | "admission";
  readonly columns: Readonly<Record<string, string>>;
  readonly Cells: ComponentType<{ entry: Item; href: string }>;
  /** The link to the list, or to one entry beside it. */
  readonly hrefOf: (id?: string, query?: Query) => string;
}

/** What a `FeedTable` takes. */
export interface FeedTableProps<Item> {
  readonly layout: FeedLayout<Item>;
  readonly feed: LiveFeed<Item>;
  readonly selected?: string | undefined;
  /** The filters that a row's link keeps. */
  readonly query: Query;
  /** Shown when there are no rows. */
  readonly children: ReactNode;
}

/** A feed, newest first. It holds still while it is pointed at, scrolled, in focus or has a row open. */
export function FeedTable<Item>({ layout, feed, selected, query, children }: FeedTableProps<Item>) {
  const { label, noun, columns, Cells, hrefOf } = layout;
  const scroller = useRef<HTMLDivElement>(null);
  const [reading, setReading] = useState({ pointed: false, focused: false, scrolled: false });
  const note = (reason: keyof typeof reading, holds: boolean): void =>
    setReading((old) => (old[reason] === holds ? old : { ...old, [reason]: holds }));
  const { hold, show, rows, held, unseen, loaded, error } = feed;
  const isHeld = selected !== undefined || Object.values(reading).includes(true);
  useEffect(() => hold(isHeld), [hold, isHeld]);

  if (error)
    return (
      <Notice icon={TriangleAlert} title={`The ${noun}s cannot be listed`}>
        <p>{error.message}</p>
      </Notice>
    );
  if (!loaded) return <Notice icon={Loader} title={`Loading ${noun}s…`} />;
  if (rows.length === 0) return children;
  return (
    <div
      className="feed"
      data-held={held}
      onPointerMove={() => note("pointed", true)}
      onPointerLeave={() => note("pointed", false)}
      onFocus={({ target }) => note("focused", target.matches(".row-link:focus-visible"))}
      onBlur={() => note("focused", false)}
    >
      {unseen > 0 && (
        <button className="primary unseen-runs" onClick={() => (scroller.current?.scrollTo(0, 0), show())}>
          <ArrowUp aria-hidden />
          {formatNumber(unseen)} new {unseen === 1 ? noun : `${noun}s`}
        </button>
      )}
      <Table
        label={label}
        className={`${noun}s`}
        columns={columns}
        rows={rows}
        keyOf={({ key }) => key}
        cells={(row) =>
          "entry" in row ? (
            <Cells entry={row.entry} href={hrefOf(row.key, query)} />
          ) : (
            <GapCell gap={row.gap} noun={noun} />
          )
        }
        selected={selected}
        scroller={scroller}
        onScrolled={(isScrolled) => note("scrolled", isScrolled)}
        onEnd={feed.fetchOlder}
      />
    </div>
  );
}

function GapCell({ gap, noun }: { gap: Gap; noun: string }) {
  return (
    <Cell column="gap">
      <TriangleAlert aria-hidden />
      {gap.reason === "restarted"
        ? `Gap: the operator restarted here. The records of the ${noun}s below are gone.`
        : `Gap: ${formatNumber(gap.missed)} entries were dropped before this page got them. Raise historyBytes to keep more.`}
    </Cell>
  );
}
