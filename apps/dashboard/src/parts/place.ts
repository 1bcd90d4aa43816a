// Where a table is scrolled to. It stays at its row when the rows change height, and after Back.
import { type RefObject, useLayoutEffect, useRef, useState } from "react";
import { hasReturned } from "../live/visit.ts";

/** The first row in sight, and how many rows are above the top edge. */
interface Place {
  readonly key: string | undefined;
  readonly rows: number;
}

interface Scrolled<Row> {
  /** Names the list with its filters. */
  readonly list: string;
  readonly rows: readonly Row[];
  readonly keyOf: (row: Row) => string;
  readonly height: number;
  /** Fetches more rows, among which the place may be. */
  readonly onEnd?: (() => void) | undefined;
}

const MOST_LISTS = 50;
const places = new Map<string, Place>();

/** Keeps a scroller's place. `note` must hear of each scroll, and `settle` of each thing that the reader does. */
export function usePlace<Row>(
  scroller: RefObject<HTMLElement | null>,
  { list, rows, keyOf, height, onEnd }: Scrolled<Row>,
): { note: () => void; settle: () => void } {
  const [sought, setSought] = useState(() => (hasReturned() ? places.get(list) : undefined));
  const above = useRef(0);
  useLayoutEffect(() => void (hasReturned() || places.delete(list)), [list]);
  useLayoutEffect(() => void scroller.current?.scrollTo(0, above.current * height), [scroller, height]);
  useLayoutEffect(() => {
    if (!sought) return;
    const index = sought.rows === 0 ? 0 : rows.findIndex((row) => keyOf(row) === sought.key);
    above.current = index < 0 ? sought.rows : index + (sought.rows % 1);
    scroller.current?.scrollTo(0, above.current * height);
    if (index < 0 && onEnd) onEnd();
    else setSought(undefined);
  }, [scroller, sought, rows, keyOf, height, onEnd]);

  function note(): void {
    // A list that is hidden behind its detail has no position.
    if (!scroller.current?.offsetWidth) return;
    above.current = scroller.current.scrollTop / height;
    const row = rows[Math.floor(above.current)];
    places.delete(list);
    places.set(list, { key: row && keyOf(row), rows: above.current });
    for (const oldest of [...places.keys()].slice(0, -MOST_LISTS)) places.delete(oldest);
  }
  return { note, settle: () => setSought(undefined) };
}
