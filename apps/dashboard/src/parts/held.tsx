import { Pause } from "lucide-react";
import type { ReactNode } from "react";

/** The line below a list. It says why the list is held still, and otherwise shows its children. */
export function ListFoot({ heldWhile, children }: { heldWhile: string | undefined; children: ReactNode }) {
  return (
    <p className="foot">
      {heldWhile && (
        <span className="held">
          <Pause aria-hidden />
          Held while {heldWhile}
        </span>
      )}
      <span>{children}</span>
    </p>
  );
}
