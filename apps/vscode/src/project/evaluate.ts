// Runs one module through its project's CLI.
import { realpathSync } from "node:fs";
import { join, relative } from "node:path";
import type { Evaluation } from "@trimtab/crd/evaluation";
import { run } from "./child.ts";
import { installedCli } from "./cli.ts";
import { isInside } from "./projects.ts";

const PATIENCE_SECONDS = 20;

/** What a module defines, or why that is not known. Paths are as the workspace spells them. */
export async function evaluate(project: string, file: string, signal: AbortSignal): Promise<Evaluation> {
  const failed = (message: string) => ({ crds: [], imports: [], error: { message, places: [], fields: [] } });
  const cli = installedCli(project);
  if (!cli) return failed("Trimtab is not installed in this project. Run npm install.");
  try {
    const options = { cwd: project, seconds: PATIENCE_SECONDS, signal };
    const { code, stdout, stderr } = await run([...cli, "crd", "generate", "--json", file], options);
    // A process that the module started may have written before it.
    const start = stdout.lastIndexOf('{"crds":[');
    if (start < 0)
      return failed(`Its process ended with ${code ?? "a signal"}, and no result.\n${stderr}`.trim());
    const { crds, imports, error } = JSON.parse(stdout.slice(start).split("\n", 1).join()) as Evaluation;
    // Node resolves symbolic links, and the editor does not.
    const real = realpathSync(project);
    const spell = (path: string) => (isInside(real, path) ? join(project, relative(real, path)) : path);
    const places = (error?.places ?? []).map((place) => ({ ...place, file: spell(place.file) }));
    return {
      crds,
      imports: imports.map(spell),
      ...(error && { error: { ...error, places: places.filter(({ file }) => isInside(project, file)) } }),
    };
  } catch (error) {
    return failed(`The module could not be evaluated. ${(error as Error).message}`);
  }
}
