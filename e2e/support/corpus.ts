// Other projects' CRDs and manifests, which are no part of the repository.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";

const folder = process.env.TRIMTAB_CORPUS ?? join(import.meta.dirname, "../../../shared/corpus");

/** Whether the corpus is at hand, for `describe.runIf`. */
export const hasCorpus = existsSync(join(folder, "crds"));

/**
 * The files in one part of the corpus, in order of name. If it is absent there are none, and a skipped test stands
 * for those that would have been made of them.
 */
export function corpusFiles(
  part: "crds" | "samples" | "invalid",
): { name: string; path: string; text: string }[] {
  if (!hasCorpus) {
    test.skip(
      `the tests of the corpus's ${part}: there is no corpus in ${folder}. Set TRIMTAB_CORPUS to its folder`,
    );
    return [];
  }
  const names = readdirSync(join(folder, part)).sort();
  if (names.length === 0) throw new Error(`The corpus has no files in ${join(folder, part)}.`);
  return names.map((name) => {
    const path = join(folder, part, name);
    return { name, path, text: readFileSync(path, "utf8") };
  });
}
