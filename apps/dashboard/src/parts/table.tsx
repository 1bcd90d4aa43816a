// A table of any length. Only the rows in sight exist, and the arrow keys move through them.
import { useEffect, useRef, type KeyboardEvent, type ReactNode, type RefObject } from "react";
import { usePlace } from "./place.ts";
import { useViewport } from "./viewport.ts";

interface TableProps<Row> {
  readonly label: string;
  /** Names the list with its filters. Back returns to the place that it had. */
  readonly list: string;
  readonly className: string;
  /** Headings, by the class of their column. */
  readonly columns: Readonly<Record<string, string>>;
  readonly rows: readonly Row[];
  readonly keyOf: (row: Row) => string;
  /** The data attributes of a row. */
  readonly marksOf?: (row: Row) => Readonly<Record<`data-${string}`, string | boolean | undefined>>;
  /** The cells. One of them holds the row's link, with the class `row-link`. */
  readonly cells: (row: Row) => ReactNode;
  readonly selected?: string | undefined;
  readonly scroller?: RefObject<HTMLDivElement | null>;
  readonly onScrolled?: (isScrolled: boolean) => void;
  readonly onEnd?: (() => void) | undefined;
}

// Below this width a row takes two lines.
const NARROW = 760;
// So many rows beyond each edge exist too, for the arrow keys and for a quick scroll.
const OVERSCAN = 6;
const STEPS: Readonly<Record<string, number>> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

/** The table. */
export function Table<Row>({
  label,
  list,
  className,
  columns,
  rows,
  keyOf,
  marksOf,
  cells,
  selected,
  scroller,
  onScrolled,
  onEnd,
}: TableProps<Row>) {
  const own = useRef<HTMLDivElement>(null);
  const body = scroller ?? own;
  const viewport = useViewport(body);
  const isNarrow = viewport.width < NARROW;
  const height = isNarrow ? 54 : 34;
  const place = usePlace(body, { list, rows, keyOf, height, onEnd });
  const first = Math.max(0, Math.floor(viewport.top / height) - OVERSCAN);
  const end = Math.ceil((viewport.top + viewport.height) / height) + OVERSCAN;
  const isAtEnd = end >= rows.length;
  useEffect(() => void (isAtEnd && onEnd?.()), [isAtEnd, onEnd, rows.length]);

  function move(event: KeyboardEvent<HTMLElement>): void {
    const step = STEPS[event.key];
    if (!step || event.metaKey || event.ctrlKey || event.altKey) return;
    event.preventDefault();
    const links = [...event.currentTarget.querySelectorAll<HTMLElement>(".row-link")];
    links[links.findIndex((link) => link === event.target) + step]?.focus();
  }

  return (
    <div
      role="table"
      aria-label={label}
      aria-rowcount={rows.length + 1}
      className={`table ${className} ${isNarrow ? "narrow" : "wide"}`}
    >
      <div role="row" className="row head">
        {Object.entries(columns).map(([name, heading]) => (
          <span key={name} role="columnheader" className={name}>
            {heading}
          </span>
        ))}
      </div>
      <div
        role="rowgroup"
        className="body"
        ref={body}
        onKeyDown={move}
        onScroll={(event) => (place.note(), onScrolled?.(event.currentTarget.scrollTop > 0))}
        onWheel={place.settle}
        onPointerDown={place.settle}
        onFocus={place.settle}
      >
        <div style={{ height: rows.length * height }}>
          {rows.slice(first, end).map((row, offset) => {
            const index = first + offset;
            const key = keyOf(row);
            return (
              <div
                key={key}
                role="row"
                aria-rowindex={index + 2}
                className={key === selected ? "row selected" : "row"}
                style={{ height, top: index * height }}
                {...marksOf?.(row)}
              >
                {cells(row)}
              </div>
            );
          })}
        </div>
      </div>
    </div>
  );
}

/** One cell of a row. `column` is its class, as in the table's `columns`. */
export function Cell({ column, children }: { column: string; children: ReactNode }) {
  return (
    <span role="cell" className={column}>
      {children}
    </span>
  );
}
