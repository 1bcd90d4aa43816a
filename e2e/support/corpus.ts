// Other projects' CRDs and manifests, which are no part of the repository.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const folder = process.env.TRIMTAB_CORPUS ?? join(import.meta.dirname, "../../../shared/corpus");

/** Whether the corpus is at hand, for `describe.runIf`. */
export const hasCorpus = existsSync(join(folder, "crds"));

/** The files in one part of the corpus, in order of name, or none if it is absent. */
export function corpusFiles(
  part: "crds" | "samples" | "invalid",
): { name: string; path: string; text: string }[] {
  if (!hasCorpus) return [];
  return readdirSync(join(folder, part))
    .sort()
    .map((name) => {
      const path = join(folder, part, name);
      return { name, path, text: readFileSync(path, "utf8") };
    });
}
