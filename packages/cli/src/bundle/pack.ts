// Node parses all of a bundle at each start, and keeps its text in memory. Two libraries that few operators ever load
// would be more than half of it, so they are kept compressed until they are imported.
import { join, sep } from "node:path";
import { brotliCompressSync, constants } from "node:zlib";
import { build, type Plugin } from "esbuild";

// What Trimtab takes from each.
const LIBRARIES: Record<string, string> = {
  "@kubernetes/client-node": 'export { KubeConfig } from "@kubernetes/client-node/dist/config.js";',
  "@peculiar/x509": 'export * from "@peculiar/x509";',
};

/** Packs the libraries that the Trimtab in this folder imports on demand. The user's own imports are left alone. */
export function packLibraries(trimtab: string): Plugin {
  return {
    name: "pack-libraries",
    setup(plugin) {
      plugin.onResolve({ filter: /^@/ }, ({ path, kind, importer }) =>
        path in LIBRARIES && kind === "dynamic-import" && importer.startsWith(join(trimtab, "dist", sep))
          ? { path, namespace: "packed" }
          : undefined,
      );
      plugin.onLoad({ filter: /^/, namespace: "packed" }, async ({ path }) => ({
        contents: unpacking(path, await bundleLibrary(path, trimtab)),
      }));
    },
  };
}

async function bundleLibrary(name: string, resolveDir: string): Promise<string> {
  const { outputFiles } = await build({
    stdin: { contents: LIBRARIES[name] ?? "", resolveDir },
    bundle: true,
    platform: "node",
    format: "cjs",
    target: "node20.19",
    minifyWhitespace: true,
    write: false,
    logLevel: "silent",
  });
  return outputFiles[0]?.text ?? "";
}

// A CommonJS module, whose body runs when it is first imported.
function unpacking(name: string, code: string): string {
  // The best quality would take seconds.
  const packed = brotliCompressSync(code, { params: { [constants.BROTLI_PARAM_QUALITY]: 6 } });
  return `const packed = Buffer.from("${packed.toString("base64")}", "base64");
const code = require("node:zlib").brotliDecompressSync(packed).toString();
const load = require("node:vm").compileFunction(code, ["module", "require"], { filename: ${JSON.stringify(name)} });
load(module, require);
`;
}
