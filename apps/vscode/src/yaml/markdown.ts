import type { Description } from "@trimtab/crd/assist";

const LONGEST_TEXT = 4000;

/** A field's description as Markdown in which none of the CRD's text is markup, a link or an image. */
export function markdownOf({ type, text, facts }: Description, name?: string): string {
  const heading = name === undefined ? [] : [`**${escaped(name)}**: ${escaped(type)}`];
  // Go's comments are wrapped, so only an empty line or a list's item ends a paragraph.
  const paragraphs = text.slice(0, LONGEST_TEXT).split(/\n\s*\n|\n(?= *[-*] )/);
  const list = facts.map((fact) => `- ${escaped(fact.slice(0, LONGEST_TEXT))}`).join("\n");
  return [...heading, ...paragraphs.map(escaped), list].filter(Boolean).join("\n\n");
}

function escaped(text: string): string {
  return text
    .trim()
    .replace(/\s+/g, " ")
    .replace(/[!-/:-@[-`{-~]/g, "\\$&");
}
