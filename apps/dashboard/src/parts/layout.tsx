import type { LucideIcon } from "lucide-react";
import { useId, useState, type ReactNode } from "react";

/** A titled part of a view. */
export function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}) {
  const id = useId();
  return (
    <section aria-labelledby={id}>
      <div className="section-head">
        <h2 id={id}>{title}</h2>
        {aside && <span className="muted">{aside}</span>}
      </div>
      {children}
    </section>
  );
}

/** Stands in for content: what happened, and what to do. */
export function Notice({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}) {
  return (
    <div className="notice" role="status">
      <Icon aria-hidden />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** Something that opens. What is inside is made only then, since there may be hundreds. */
export function Fold({
  summary,
  open = false,
  children,
}: {
  summary: ReactNode;
  open?: boolean;
  children: () => ReactNode;
}) {
  const [isOpen, setOpen] = useState(open);
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && children()}
    </details>
  );
}

/** An error's stack, in a fold. */
export function Stack({ text, open }: { text: string; open: boolean }) {
  return (
    <Fold summary="Stack" open={open}>
      {() => (
        <pre className="code" tabIndex={0}>
          {text}
        </pre>
      )}
    </Fold>
  );
}
