import { DEFAULT_SCHEMA, dump, Type } from "js-yaml";
import { resolvePlain } from "./scalars.ts";

/**
 * Plain JSON as YAML that means the same to kubectl, with `---` between the documents. Members keep their
 * order, no line is folded, and text of several lines is a block.
 */
export function writeYaml(documents: readonly unknown[]): string {
  // Text is put in quotes if any type of the schema would take it, so it is text to other readers too.
  const kubectl = new Type("!kubectl", { kind: "scalar", resolve: needsQuotes });
  const options = {
    schema: DEFAULT_SCHEMA.extend({ implicit: [kubectl] }),
    lineWidth: -1,
    quotingType: '"',
    noRefs: true,
  } as const;
  return documents.map((document) => dump(JSON.parse(JSON.stringify(document)), options)).join("---\n");
}

function needsQuotes(text: string): boolean {
  try {
    return resolvePlain(text) !== text;
  } catch {
    return true;
  }
}
