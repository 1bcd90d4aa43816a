// A bundle has no files beside it, so those that a module reads by a fixed name become part of it.
import { readFileSync } from "node:fs";
import { relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { CallExpression, Node } from "@babel/types";
import { callsOf, nameOf, nodesIn, parseModule, spanOf } from "@trimtab/crd/syntax";
import type { OnLoadResult, PartialMessage, Plugin } from "esbuild";

const ELSEWHERE =
  "In the bundle this is the bundle's own place, with no files beside it. " +
  'To embed a text file, write readFileSync(new URL("./FILE", import.meta.url), "utf8").';

/** Embeds the files that the user's modules read, and warns where they look for others. */
export function embedFiles(skippedFolder: string): Plugin {
  return {
    name: "embed-files",
    setup(plugin) {
      plugin.onLoad({ filter: /\.m?[jt]s$/, namespace: "file" }, ({ path }) => {
        if (path.startsWith(skippedFolder) || /[\\/]node_modules[\\/]/.test(path)) return undefined;
        const text = readFileSync(path, "utf8");
        return text.includes("import.meta") ? embed(path, text) : undefined;
      });
    },
  };
}

function embed(path: string, text: string): OnLoadResult | undefined {
  let program;
  try {
    program = parseModule(text);
  } catch {
    // esbuild will say what is wrong.
    return undefined;
  }
  const at = ({ loc }: Node, message: string): PartialMessage => ({
    text: message,
    location: { file: path, line: loc?.start.line, column: loc?.start.column },
  });
  const errors: PartialMessage[] = [];
  const embedded = new Set<Node>();
  let contents = text;
  for (const call of callsOf(program, "readFileSync").sort((a, b) => spanOf(b).start - spanOf(a).start)) {
    const name = fileReadBy(call);
    if (name === undefined) continue;
    for (const node of nodesIn(call)) embedded.add(node);
    const file = fileURLToPath(new URL(name, pathToFileURL(path)));
    const { start, end } = spanOf(call);
    try {
      // The line breaks stay, so that the source map's lines hold.
      const breaks = text.slice(start, end).replace(/[^\n]/g, "");
      const literal = JSON.stringify(readFileSync(file, "utf8"));
      contents = contents.slice(0, start) + literal + breaks + contents.slice(end);
    } catch (error) {
      errors.push(at(call, `Cannot embed ${relative(".", file)}: ${(error as NodeJS.ErrnoException).code}`));
    }
  }
  const warnings = nodesIn(program)
    .filter((node) => !embedded.has(node) && ["url", "dirname", "filename"].includes(metaOf(node) ?? ""))
    .map((node) => at(node, ELSEWHERE));
  return { contents, loader: path.endsWith("ts") ? "ts" : "js", errors, warnings };
}

// The NAME in `readFileSync(new URL(NAME, import.meta.url), "utf8")`.
function fileReadBy({ arguments: [url, encoding] }: CallExpression): string | undefined {
  if (encoding?.type !== "StringLiteral" || !/^utf-?8$/i.test(encoding.value)) return undefined;
  if (url?.type !== "NewExpression" || nameOf(url.callee) !== "URL") return undefined;
  const [name, base] = url.arguments;
  // An absolute path names a file of the machine that runs it.
  const isRelative = name?.type === "StringLiteral" && !/^(\/|[a-z]+:)/i.test(name.value);
  return isRelative && metaOf(base) === "url" ? name.value : undefined;
}

function metaOf(node: Node | undefined): string | undefined {
  return node?.type === "MemberExpression" && node.object.type === "MetaProperty"
    ? nameOf(node.property)
    : undefined;
}
