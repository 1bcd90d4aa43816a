// `node scripts/merge-keys.js`: writes the model's table of merge keys from a real API server's OpenAPI.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { format, resolveConfig } from "prettier";
import { root } from "./workspace.js";

/**
 * @typedef {{
 *   $ref?: string,
 *   items?: Schema,
 *   properties?: Record<string, Schema>,
 *   "x-kubernetes-patch-strategy"?: string,
 *   "x-kubernetes-patch-merge-key"?: string,
 *   "x-kubernetes-group-version-kind"?: { group: string, version: string, kind: string }[],
 * }} Schema
 */

/** Where the table is kept. */
export const TABLE = join(root, "packages/core/src/model/merge-keys.ts");

const BUILT_IN = /^io\.k8s\.(api|apiextensions-apiserver|kube-aggregator)\./;
const OBJECT_META = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta";

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { startControlPlane } = await import("trimtab/testing");
  const plane = await startControlPlane({ controllers: false });
  try {
    writeFileSync(TABLE, await renderTable(await plane.kubectl(["get", "--raw", "/openapi/v2"])));
  } finally {
    await plane.stop();
  }
}

/**
 * The table's source. It holds only the fields that lead to a patch strategy.
 * @param {string} openApi The text of `/openapi/v2`.
 */
export async function renderTable(openApi) {
  /** @type {unknown} */
  const document = JSON.parse(openApi);
  const { definitions } = /** @type {{ definitions: Record<string, Schema> }} */ (document);
  /** The declaration of each type, after those that it uses. @type {Map<string, string | undefined>} */
  const declarations = new Map();

  /** @param {[string, Schema][]} properties */
  function renderFields(properties) {
    const fields = properties.flatMap(([name, field]) => {
      const strategies = field["x-kubernetes-patch-strategy"]?.split(",") ?? [];
      const key = field["x-kubernetes-patch-merge-key"];
      const merges = field.items !== undefined && strategies.includes("merge");
      // Nothing merges inside a list that is replaced whole.
      const type = declare((merges ? field.items : field)?.$ref?.replace("#/definitions/", ""));
      const parts = [
        merges && `keys: ${JSON.stringify(key ? [key] : [])}`,
        !field.items && strategies.includes("replace") && "replace: true",
        type && `fields: ${type}`,
      ].filter(Boolean);
      return parts.length > 0 ? [`${JSON.stringify(name)}: { ${parts.join(", ")} }`] : [];
    });
    return fields.length > 0 ? `{ ${fields.join(", ")} }` : undefined;
  }

  /**
   * @param {string | undefined} id
   * @returns {string | undefined} The type's name in the table, if it needs one.
   */
  function declare(id) {
    if (id === undefined) return undefined;
    const name = id.slice(id.lastIndexOf(".") + 1);
    if (!declarations.has(id)) {
      const fields = renderFields(Object.entries(definitions[id]?.properties ?? {}));
      const lead = id === OBJECT_META ? "/** The metadata of every kind. */\nexport " : "";
      declarations.set(id, fields && `${lead}const ${name}: Fields = ${fields};`);
    }
    return declarations.get(id) && name;
  }

  declare(OBJECT_META);
  const kinds = Object.entries(definitions).flatMap(([id, schema]) => {
    const [served] = schema["x-kubernetes-group-version-kind"] ?? [];
    if (!served || !BUILT_IN.test(id)) return [];
    // Every kind has the same metadata, and an apply ignores the status.
    const { metadata, status, ...own } = schema.properties ?? {};
    const fields = renderFields(Object.entries(own));
    const key = [served.group, served.version, served.kind].filter(Boolean).join("/");
    return fields ? [`"${key}": ${fields},`] : [];
  });

  const source = `// Written by scripts/merge-keys.js from the API server's OpenAPI. Do not edit.
    import type { Shape } from "./merge.ts";

    type Fields = Readonly<Record<string, Shape>>;

    ${[...declarations.values()].filter(Boolean).join("\n")}

    /** By apiVersion and kind, the fields beside \`metadata\` that lead to a list or a map with a patch strategy. */
    export const BUILT_IN_FIELDS: Readonly<Record<string, Fields>> = {\n${kinds.sort().join("\n")}\n};`;
  return format(source, { ...(await resolveConfig(TABLE)), filepath: TABLE });
}
