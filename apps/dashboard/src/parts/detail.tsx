// The pane that opens beside a list.
import { X } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";

/** The pane. It takes the focus unless the list still has it. */
export function DetailPane({ children }: { children: ReactNode }) {
  const pane = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // In a narrow window the list has just been hidden, and the focus with it.
    if (!document.activeElement?.matches(".row-link, input") || !document.activeElement.checkVisibility())
      pane.current?.focus();
  }, []);
  return (
    <div className="detail page" ref={pane} tabIndex={-1}>
      {children}
    </div>
  );
}

/** Leads back to the list alone. */
export function CloseLink({ href, label }: { href: string; label: string }) {
  return (
    <a className="button icon" href={href} aria-label={label} title="Close (Esc)">
      <X aria-hidden />
    </a>
  );
}

/** Makes Escape lead back to the list alone. */
export function useEscapeTo(listHref: string): void {
  useEffect(() => {
    const onKey = ({ key, target }: KeyboardEvent): void => {
      const isBusy = target instanceof HTMLInputElement || document.querySelector("dialog[open]");
      if (key === "Escape" && !isBusy) location.hash = listHref;
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [listHref]);
}
