import type { Gap } from "@trimtab/protocol";
import { ArrowUp, Loader, TriangleAlert } from "lucide-react";
import { useEffect, useRef, useState, type ReactNode } from "react";
import type { LiveFeed } from "../live/use-feed.ts";
import { formatNumber } from "./format.ts";
import { Notice } from "./layout.tsx";
import { Table } from "./table.tsx";

interface FeedTableProps<Item> {
  readonly feed: LiveFeed<Item>;
  readonly label: string;
  /** What a row is. Its plural is the table's class. */
  readonly noun: "run" | "admission";
  readonly columns: Readonly<Record<string, string>>;
  readonly cells: (entry: Item) => ReactNode;
  readonly selected: string | undefined;
  /** Shown when there are no rows. */
  readonly children: ReactNode;
}

/** A feed, newest first. It holds still while it is pointed at, scrolled, in focus or has a row open. */
export function FeedTable<Item>({
  feed,
  label,
  noun,
  columns,
  cells,
  selected,
  children,
}: FeedTableProps<Item>) {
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
        cells={(row) => ("entry" in row ? cells(row.entry) : <GapCell gap={row.gap} noun={noun} />)}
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
    <span role="cell" className="gap">
      <TriangleAlert aria-hidden />
      {gap.reason === "restarted"
        ? `Gap: the operator restarted here. The records of the ${noun}s below are gone.`
        : `Gap: ${formatNumber(gap.missed)} entries were dropped before this page got them. Raise historyBytes to keep more.`}
    </span>
  );
}
