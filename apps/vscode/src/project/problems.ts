// Shows why a module could not be evaluated, on the line that is at fault.
import type { EvaluationError } from "@trimtab/crd/evaluation";
import { Diagnostic, Range } from "vscode";
import { LINE_END, rangeOf } from "../range.ts";
import { snapshotOf } from "../snapshots.ts";
import { type Underline, Underlines } from "../underlines.ts";
import { savedSites } from "./sites.ts";

/** Diagnostics, and the file that they are in. */
export interface Placed {
  readonly file: string;
  readonly diagnostics: readonly Diagnostic[];
}

/** Places the error of a module. It may lie in a file that the module imports. */
export async function place(module: string, { message, places, fields }: EvaluationError): Promise<Placed> {
  const [at] = places;
  const file = at?.file ?? module;
  const sites = (await savedSites(file)) ?? [];
  const site = at ? sites.findLast(({ span }) => span.line <= at.line) : sites[0];
  const diagnostic = (range: Range, text: string) =>
    new Diagnostic(range, text.trim() || "The module threw an error.");
  if (site && fields.length > 0) {
    const diagnostics = fields.map(({ path, message }) =>
      diagnostic(
        rangeOf(site.locate(path.match(/[^.[\]"*]+/g)?.filter(isName) ?? [])),
        `${path}: ${message}`,
      ),
    );
    return { file, diagnostics };
  }
  const line = at && new Range(at.line - 1, Math.max(0, at.column - 1), at.line - 1, LINE_END);
  return {
    file,
    diagnostics: [diagnostic(line ?? (site ? rangeOf(site.span) : new Range(0, 0, 0, 0)), message)],
  };
}

/** The diagnostics of all modules. Those that import one broken file share its diagnostic. */
export class Problems {
  readonly #underlines = new Underlines("trimtab-resources");
  readonly #byModule = new Map<string, readonly Underline[]>();

  set(module: string, placed: Placed | undefined): void {
    if (placed) {
      // It is the saved file that was evaluated, and the one on the screen may differ.
      const { file, diagnostics } = placed;
      const snapshot = snapshotOf(file);
      this.#byModule.set(
        module,
        diagnostics.map((diagnostic) => ({ file, snapshot, diagnostic })),
      );
    } else this.#byModule.delete(module);
    const keyOf = ({ file, diagnostic }: Underline) =>
      `${file} ${diagnostic.range.start.line} ${diagnostic.message}`;
    const distinct = new Map([...this.#byModule.values()].flat().map((it) => [keyOf(it), it]));
    this.#underlines.set([...distinct.values()]);
  }

  dispose(): void {
    this.#underlines.dispose();
  }
}

function isName(step: string): boolean {
  return !/^\d+$/.test(step);
}
