import type { Gap } from "@trimtab/protocol";
import { ArrowUp, TriangleAlert } from "lucide-react";
import { useEffect, useMemo, useRef, useState, type ComponentType, type ReactNode } from "react";
import type { FeedRow, Listed } from "../live/feed.ts";
import { useSession } from "../live/hooks.ts";
import type { LiveFeed } from "../live/use-feed.ts";
import type { Query } from "../route.ts";
import { formatNumber } from "./format.ts";
import { ListFoot } from "./held.tsx";
import { Cell, Table } from "./table.tsx";
import { Awaited, IfLive } from "./unknown.tsx";

/** A row as it is listed: it may stand for `repeats` of itself, oldest first, or be one of those. */
export type ShownRow<Item> = FeedRow<Item> & {
  readonly repeats?: readonly Item[];
  readonly isOpen?: boolean;
  readonly isRepeat?: boolean;
};

/** What the cells of a row take. */
export interface CellsProps<Item> {
  readonly entry: Item;
  readonly href: string;
  readonly repeats?: readonly Item[] | undefined;
  readonly isOpen?: boolean | undefined;
  readonly setOpen: (key: string, isOpen: boolean) => void;
}

/** How one type of entry is listed. */
export interface FeedLayout<Item> {
  readonly label: string;
  /** What a row is. Its plural is the table's class. */
  readonly noun: "run" | "admission";
  /** What the reader should know of the rows. */
  readonly note: string;
  readonly columns: Readonly<Record<string, string>>;
  readonly Cells: ComponentType<CellsProps<Item>>;
  /** The link to the list, or to one entry beside it. */
  readonly hrefOf: (id?: string, query?: Query) => string;
  /** Folds the rows that repeat another. `opened` has the folds that the reader has opened or closed. */
  readonly fold?: (
    rows: readonly FeedRow<Item>[],
    opened: ReadonlyMap<string, boolean>,
    selected: string | undefined,
  ) => readonly ShownRow<Item>[];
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

const HOLDS = {
  selected: "a row is open",
  scrolled: "it is scrolled",
  focused: "a row has the focus",
  pointed: "you point at it",
};
const keyOf = ({ key }: { key: string }): string => key;

/** A feed, newest first. It holds still while it is pointed at, scrolled, in focus or has a row open. */
export function FeedTable<Item extends Listed>({ children, ...props }: FeedTableProps<Item>) {
  const { isDown } = useSession().liveness;
  const { rows, loaded, error, question, isSuperseded } = props.feed;
  const { noun } = props.layout;
  if (error || !loaded || (isSuperseded && isDown)) return <Awaited what={`the ${noun}s`} error={error} />;
  if (rows.length === 0) return <IfLive otherwise={`No ${noun}s are known`}>{children}</IfLive>;
  // What holds a list, and where it is scrolled to, ends with that list.
  return <Rows key={question} {...props} />;
}

function Rows<Item extends Listed>({
  layout,
  feed,
  selected,
  query,
}: Omit<FeedTableProps<Item>, "children">) {
  const { label, noun, columns, Cells, hrefOf, fold } = layout;
  const hasPods = useSession().mirror.roster !== undefined;
  const scroller = useRef<HTMLDivElement>(null);
  const [reading, setReading] = useState({ pointed: false, focused: false, scrolled: false });
  const note = (reason: keyof typeof reading, holds: boolean): void =>
    setReading((old) => (old[reason] === holds ? old : { ...old, [reason]: holds }));
  const { hold, show, held, unseen } = feed;
  const reasons = { ...reading, selected: selected !== undefined };
  const reason = (Object.keys(HOLDS) as (keyof typeof HOLDS)[]).find((it) => reasons[it]);
  const isHeld = reason !== undefined;
  useEffect(() => hold(isHeld), [hold, isHeld]);

  const [opened, setOpened] = useState<ReadonlyMap<string, boolean>>(new Map());
  const [setOpen] = useState(
    () => (key: string, isOpen: boolean) => setOpened((old) => new Map(old).set(key, isOpen)),
  );
  const rows = useMemo(
    (): readonly ShownRow<Item>[] => fold?.(feed.rows, opened, selected) ?? feed.rows,
    [fold, feed.rows, opened, selected],
  );
  return (
    <div
      className="feed"
      data-held={held}
      onPointerMove={() => note("pointed", true)}
      onPointerLeave={() => note("pointed", false)}
      onFocus={({ target }) => note("focused", target.matches(".row :focus-visible"))}
      onBlur={() => note("focused", false)}
    >
      {unseen > 0 && (
        <button className="primary held-back" onClick={() => (scroller.current?.scrollTo(0, 0), show())}>
          <ArrowUp aria-hidden />
          {formatNumber(unseen)} new {unseen === 1 ? noun : `${noun}s`}
        </button>
      )}
      <Table
        label={label}
        list={feed.question}
        className={`${noun}s`}
        columns={hasPods ? { ...columns, pod: "Pod" } : columns}
        rows={rows}
        keyOf={keyOf}
        marksOf={({ isRepeat }) => ({ "data-repeat": isRepeat })}
        cells={(row) =>
          "entry" in row ? (
            <>
              <Cells
                entry={row.entry}
                href={hrefOf(row.key, query)}
                repeats={row.repeats}
                isOpen={row.isOpen}
                setOpen={setOpen}
              />
              {hasPods && (
                <Cell column="pod">
                  <bdi>{row.entry.pod}</bdi>
                </Cell>
              )}
            </>
          ) : (
            <GapCell gap={row.gap} noun={noun} />
          )
        }
        selected={selected}
        scroller={scroller}
        onScrolled={(isScrolled) => note("scrolled", isScrolled)}
        onEnd={feed.fetchOlder}
      />
      <ListFoot heldWhile={reason && HOLDS[reason]}>{layout.note}</ListFoot>
    </div>
  );
}

function GapCell({ gap, noun }: { gap: Gap; noun: string }) {
  const { pod } = gap;
  return (
    <Cell column="gap">
      <TriangleAlert aria-hidden />
      {gap.reason === "restarted"
        ? `Gap: ${pod ? `Pod ${pod}` : "the operator"} restarted here. Its last ${noun}s before that may be missing.`
        : gap.reason === "late"
          ? `Gap: Pod ${pod} was reached late. Reload to see its earlier ${noun}s.`
          : `Gap: ${formatNumber(gap.missed)} entries${pod ? ` of Pod ${pod}` : ""} were dropped before this page got them. Raise historyBytes to keep more.`}
    </Cell>
  );
}
