// A table of any length. Only the rows in sight exist, and the arrow keys move through them.
import { useVirtualizer } from "@tanstack/react-virtual";
import {
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
  type KeyboardEvent,
  type ReactNode,
  type RefObject,
} from "react";
import { usePlace } from "./place.ts";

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
  const isNarrow = useIsNarrow(body);
  const height = isNarrow ? 54 : 34;
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => body.current,
    estimateSize: () => height,
    overscan: 6,
    useFlushSync: false,
  });
  useLayoutEffect(() => virtualizer.measure(), [virtualizer, height]);
  const place = usePlace(body, { list, rows, keyOf, height, onEnd });
  const items = virtualizer.getVirtualItems();
  const isAtEnd = (items.at(-1)?.index ?? 0) >= rows.length - 1;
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
          {items.map(({ index, start }) => {
            const row = rows[index];
            if (!row) return null;
            const key = keyOf(row);
            return (
              <div
                key={key}
                role="row"
                aria-rowindex={index + 2}
                className={key === selected ? "row selected" : "row"}
                style={{ height, top: start }}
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

function useIsNarrow(element: RefObject<HTMLElement | null>): boolean {
  const [isNarrow, setNarrow] = useState(false);
  useLayoutEffect(() => {
    const { current } = element;
    if (!current) return;
    // A list that is hidden behind its detail has no width, and stays as it was.
    const measure = (): void => void (current.offsetWidth > 0 && setNarrow(current.offsetWidth < NARROW));
    const observer = new ResizeObserver(measure);
    measure();
    observer.observe(current);
    return () => observer.disconnect();
  }, [element]);
  return isNarrow;
}
