import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import GithubSlugger from "github-slugger";
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";

/** The top of the repository. */
export const root = join(import.meta.dirname, "../..");

/** What the tests look at in one Markdown file. Lines count from 1. */
export interface Page {
  /** From the top of the repository. */
  readonly path: string;
  /** Each with the line of its first line of code. */
  readonly blocks: { line: number; code: string }[];
  readonly links: { line: number; url: string }[];
  readonly anchors: string[];
}

/** Parses a page, as it is on disk unless its text is given. */
export function readPage(path: string, text = readFileSync(join(root, path), "utf8")): Page {
  const page: Page = { path, blocks: [], links: [], anchors: [] };
  const slugger = new GithubSlugger();
  for (const node of descendants(fromMarkdown(text))) {
    const line = node.position!.start.line;
    if (node.type === "heading") {
      const words = descendants(node).map((part) => ("value" in part ? part.value : ""));
      page.anchors.push(slugger.slug(words.join("")));
    } else if (node.type === "code" && (node.lang === "ts" || node.lang === "typescript")) {
      page.blocks.push({ line: line + 1, code: node.value });
    } else if ("url" in node) {
      page.links.push({ line, url: node.url });
    }
  }
  return page;
}

function descendants(node: Nodes): Nodes[] {
  return "children" in node ? node.children.flatMap((child) => [child, ...descendants(child)]) : [];
}

/** The README, the manual and the examples' READMEs. */
export const pages = [
  "README.md",
  "CHANGELOG.md",
  "CONTRIBUTING.md",
  "apps/vscode/README.md",
  ...readdirSync(join(root, "docs"), { recursive: true }).map((name) => `docs/${name}`),
  ...readdirSync(join(root, "examples")).map((name) => `examples/${name}/README.md`),
]
  .filter((path) => path.endsWith(".md") && existsSync(join(root, path)))
  .map((path) => readPage(path));
