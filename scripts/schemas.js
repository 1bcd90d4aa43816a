// `node scripts/schemas.js`: writes `trimtab/schemas`, and the enums of `trimtab/kinds`, from a real API server's OpenAPI.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { format, resolveConfig } from "prettier";
import { renderEnums } from "./schemas/enums.js";
import { readDefinitions } from "./schemas/openapi.js";
import { renderSchemas } from "./schemas/zod.js";
import { root } from "./workspace.js";

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { startControlPlane } = await import("trimtab/testing");
  const plane = await startControlPlane({ controllers: false });
  try {
    const files = await renderFiles(await plane.kubectl(["get", "--raw", "/openapi/v2"]));
    for (const { path, text } of files) writeFileSync(path, text);
  } finally {
    await plane.stop();
  }
}

/**
 * The source of each generated file.
 * @param {string} openApi The text of `/openapi/v2`.
 */
export function renderFiles(openApi) {
  const definitions = readDefinitions(openApi);
  const sources = {
    "kinds/enums.ts": renderEnums(definitions),
    "schemas/built-in.ts": renderSchemas(definitions),
  };
  return Promise.all(
    Object.entries(sources).map(async ([name, source]) => {
      const path = join(root, "packages/core/src", name);
      const whole = `// Written by scripts/schemas.js from the API server's OpenAPI. Do not edit.\n${source}`;
      return { path, text: await format(whole, { ...(await resolveConfig(path)), filepath: path }) };
    }),
  );
}
