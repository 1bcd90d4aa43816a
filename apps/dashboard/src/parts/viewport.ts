import { type RefObject, useLayoutEffect, useState } from "react";

/** What can be seen of a scroller, in pixels. */
export interface Viewport {
  readonly top: number;
  readonly width: number;
  readonly height: number;
}

/** A scroller's viewport, as it is scrolled and resized. */
export function useViewport(scroller: RefObject<HTMLElement | null>): Viewport {
  const [viewport, setViewport] = useState({ top: 0, width: Infinity, height: 0 });
  useLayoutEffect(() => {
    const { current } = scroller;
    if (!current) return;
    const measure = (): void => {
      const { scrollTop: top, offsetWidth: width, offsetHeight: height } = current;
      // A list that is hidden behind its detail has no size, and stays as it was.
      if (width > 0) setViewport({ top, width, height });
    };
    const observer = new ResizeObserver(measure);
    measure();
    observer.observe(current);
    current.addEventListener("scroll", measure, { passive: true });
    return () => {
      observer.disconnect();
      current.removeEventListener("scroll", measure);
    };
  }, [scroller]);
  return viewport;
}
