// Shows why a module could not be evaluated, on the line that is at fault.
import type { EvaluationError } from "@trimtab/crd/evaluation";
import { Diagnostic, languages, Range, Uri } from "vscode";
import { rangeOf } from "../range.ts";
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
    Object.assign(new Diagnostic(range, text.trim() || "The module threw an error."), { source: "trimtab" });
  if (site && fields.length > 0) {
    const diagnostics = fields.map(({ path, message }) =>
      diagnostic(
        rangeOf(site.locate(path.match(/[^.[\]"*]+/g)?.filter(isName) ?? [])),
        `${path}: ${message}`,
      ),
    );
    return { file, diagnostics };
  }
  const line = at && new Range(at.line - 1, Math.max(0, at.column - 1), at.line - 1, Number.MAX_SAFE_INTEGER);
  return {
    file,
    diagnostics: [diagnostic(line ?? (site ? rangeOf(site.span) : new Range(0, 0, 0, 0)), message)],
  };
}

/** The diagnostics of all modules. Those that import one broken file share its diagnostic. */
export class Problems {
  readonly #collection = languages.createDiagnosticCollection("trimtab-resources");
  readonly #byModule = new Map<string, Placed>();

  set(module: string, placed: Placed | undefined): void {
    const files = new Set([this.#byModule.get(module)?.file ?? [], placed?.file ?? []].flat());
    if (placed) this.#byModule.set(module, placed);
    else this.#byModule.delete(module);
    for (const file of files) {
      const all = [...this.#byModule.values()].flatMap((it) => (it.file === file ? it.diagnostics : []));
      const distinct = new Map(all.map((it) => [`${it.range.start.line} ${it.message}`, it]));
      this.#collection.set(Uri.file(file), [...distinct.values()]);
    }
  }

  dispose(): void {
    this.#collection.dispose();
  }
}

function isName(step: string): boolean {
  return !/^\d+$/.test(step);
}
