// What the project promises its users, as files that are kept in the repository. A test compares them with the build.
import { readCommands } from "./commands.js";
import { readTypes } from "./types.js";

const MADE = "`npm run surface` makes this from the build.";

/**
 * The text of each file, by its path.
 * @returns {Promise<Record<string, string>>}
 */
export async function reports() {
  const commands = readCommands();
  const { entries, declarations } = readTypes();
  const lists = [...entries].map(([entry, exports]) =>
    [`// ${entry}`, ...exports.map(({ name, isValue }) => `export ${isValue ? "" : "type "}${name}`)].join(
      "\n",
    ),
  );
  const helps = (await commands).map(({ command, help }) => `## ${command}\n\n\`\`\`text\n${help}\n\`\`\``);
  return {
    "docs/reference/types.txt": `${[`// Every export, and every type that one reaches. ${MADE}`, ...lists, ...declarations].join("\n\n")}\n`,
    "docs/reference/cli.md": `${[`# Commands\n\nEach command's \`--help\`. ${MADE}`, ...helps].join("\n\n")}\n`,
    "docs/reference/api.md": `${[
      `# Exports\n\n[types.txt](types.txt) has the signatures. A member whose name begins with \`~\` is Trimtab's own, and may change. ${MADE}`,
      ...[...entries].map(([entry, exports]) => `## ${entry}\n\n${tableOf(exports)}`),
    ].join("\n\n")}\n`,
  };
}

/** @param {import("./types.js").Export[]} exports */
function tableOf(exports) {
  const rows = exports
    .toSorted((a, b) => Number(b.isValue) - Number(a.isValue))
    .map(({ name, isValue, summary }) => {
      const text = summary.replace(/\{@link (\S+?) ?\}/g, "`$1`").replaceAll("|", "\\|");
      return `| ${isValue ? "" : "type "}\`${name}\` | ${text} |`;
    });
  return ["| Export | Is |", "| --- | --- |", ...rows].join("\n");
}
