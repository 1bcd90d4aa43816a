// Builds the replica from the runtime's source, which lets a run break that on purpose.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";

/** Faults to plant, each as a file of the core, some of its text and what replaces that. */
export const BREAKS = {
  election: ["operator/replica.ts", "this.#election?.leads ?? true", "true"],
  cleanup: [
    "run/invocation.ts",
    "definition.handlers[handler]?.(",
    '(handler === "finalize" ? undefined : definition.handlers[handler])?.(',
  ],
  children: ["run/conclude.ts", "await children.removal.followOwner();", ""],
  triggers: ["controller/routing.ts", "if (type) {", 'if (type && type !== "edited") {'],
  conditions: [
    "definition/conditions.ts",
    "if (change === undefined) return [condition];",
    "if (change === undefined) return [];",
  ],
  skipping: [
    "children/apply.ts",
    "let write = nextWrite(situation);",
    'let write = nextWrite({ ...situation, claim: "named" });',
  ],
} as const;

/** The name of a fault that can be planted. */
export type Break = keyof typeof BREAKS;

/** Gives the path of the program. */
export async function bundleOperator(folder: string, breaks: readonly Break[]): Promise<string> {
  const outfile = join(folder, "operator.mjs");
  const planted = new Map<string, readonly string[]>(
    breaks.map((name) => [
      join(import.meta.dirname, "../../packages/core/src", BREAKS[name][0]),
      BREAKS[name],
    ]),
  );
  await build({
    entryPoints: [join(import.meta.dirname, "operator.ts")],
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
    logLevel: "silent",
    plugins: [
      {
        name: "breaks",
        setup: (bundler) =>
          bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
            const [, text, replacement = ""] = planted.get(path) ?? [];
            if (text === undefined) return undefined;
            const source = await readFile(path, "utf8");
            if (!source.includes(text)) throw new Error(`${path} no longer has ${text}. Update BREAKS.`);
            return { contents: source.replace(text, replacement), loader: "ts" };
          }),
      },
    ],
  });
  return outfile;
}
