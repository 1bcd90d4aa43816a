// The kinds that the workspace defines, whichever language defines them.
import type { Path } from "@trimtab/crd/finding";
import type { Crd } from "@trimtab/crd/input";
import { EventEmitter, type Location, type Uri } from "vscode";
import { inPrecedence } from "./precedence.ts";

/** A CRD, and where it comes from. */
export interface DefinedKind {
  readonly crd: Crd;
  /** Where a field is defined, or else the nearest thing above it. `path` is the field's in a manifest. */
  locate(version: string, path: Path): Location;
}

/** The definitions of each file. YAML and TypeScript put theirs in, and manifests are checked against all. */
export class Kinds {
  readonly #files = new Map<string, readonly DefinedKind[]>();
  readonly #changed = new EventEmitter<void>();
  readonly onDidChange = this.#changed.event;

  /** Replaces what a file defines. */
  set(file: Uri, kinds: readonly DefinedKind[]): void {
    if (kinds.length > 0) this.#files.set(file.toString(), kinds);
    else if (!this.#files.delete(file.toString())) return;
    this.#changed.fire();
  }

  /** The definitions that count. Of several copies of a kind, the one that is likely the newest comes first. */
  all(): DefinedKind[] {
    return inPrecedence(
      [...this.#files].flatMap(([file, kinds]) => kinds.map((kind) => ({ ...kind, file }))),
    );
  }

  dispose(): void {
    this.#changed.dispose();
  }
}
