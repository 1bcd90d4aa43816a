import { beforeAll, expect, test } from "vitest";
import { compileBlocks } from "./compile.ts";
import { brokenLinks } from "./links.ts";
import { pages, readPage } from "./pages.ts";

const faulty = readPage(
  "docs/faulty.md",
  `# The \`first\` part
[Here](#the-first-part), [there](reference/client.md#calls), [no file](absent.md), [no heading](reference/client.md#absent)
\`\`\`ts
const shared = 1;
\`\`\`
\`\`\`ts
console.log(shared);
\`\`\`
\`\`\`ts
import { createClient } from "trimtab";
import { ConfigMap } from "trimtab/kinds";
await (await createClient()).get(ConfigMap, "a", { subresource: "scale" });
\`\`\`
`,
);

let errors: string[];
beforeAll(() => void (errors = compileBlocks([...pages, faulty])));
const errorsOf = (path: string) => errors.filter((error) => error.startsWith(`${path}:`));

test.each(pages)("the code in $path compiles, and its links lead somewhere", (page) => {
  expect([...errorsOf(page.path), ...brokenLinks(page)].join("\n")).toBe("");
});

test("mistakes are found, and reported with their page and line", () => {
  expect(errorsOf(faulty.path)).toEqual([
    "docs/faulty.md:7: Cannot find name 'shared'.",
    expect.stringMatching(/^docs\/faulty.md:12: .*ConfigMap has no scale subresource/),
  ]);
  expect(brokenLinks(faulty)).toEqual([
    "docs/faulty.md:2: there is no docs/absent.md",
    "docs/faulty.md:2: docs/reference/client.md has no #absent",
  ]);
});
