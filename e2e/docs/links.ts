import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Page, readPage, root } from "./pages.ts";

/** The relative links of a page that lead to no file or no heading, each as `PAGE:LINE: MESSAGE`. */
export function brokenLinks(page: Page): string[] {
  return page.links.flatMap(({ line, url }) => {
    const problem = /^[a-z][a-z+.-]*:/i.test(url) ? undefined : problemWith(page, url);
    return problem ? [`${page.path}:${line}: ${problem}`] : [];
  });
}

function problemWith(page: Page, url: string): string | undefined {
  const [file, anchor] = url.split("#").map(decodeURIComponent);
  const path = file ? join(dirname(page.path), file) : page.path;
  if (file && (path.startsWith("..") || !existsSync(join(root, path)))) return `there is no ${path}`;
  if (!anchor || !path.endsWith(".md")) return undefined;
  return (file ? readPage(path) : page).anchors.includes(anchor) ? undefined : `${path} has no #${anchor}`;
}
