// The enums of the built-in kinds, as types that `Wire` lays over the models of @kubernetes/client-node.
import { find, nameOf, targetOf, unionOf } from "./openapi.js";

/**
 * The source of `kinds/enums.ts`. It holds only the fields that lead to an enum.
 * @param {import("./openapi.js").Definitions} definitions
 */
export function renderEnums(definitions) {
  /** By id, the name of each type that leads to an enum. @type {Map<string, string | undefined>} */
  const names = new Map();
  /** @type {string[]} */
  const declarations = [];

  /** @param {string} id @returns {string | undefined} */
  function declare(id) {
    if (names.has(id)) return names.get(id);
    const fields = Object.entries(find(definitions, id).properties ?? {}).flatMap(([name, field]) => {
      const value = field.items ?? field.additionalProperties ?? field;
      const target = targetOf(value);
      const type = value.enum ? unionOf(value.enum) : target && declare(target);
      return type ? [`${name}: ${type}`] : [];
    });
    const name = fields.length > 0 ? freeName(id) : undefined;
    names.set(id, name);
    if (name) declarations.push(`export type ${name} = { ${fields.join("; ")} };`);
    return name;
  }

  // Two groups may use one name, as with EndpointPort. The later one gets its group and version too.
  /** @param {string} id */
  function freeName(id) {
    if (![...names.values()].includes(nameOf(id))) return nameOf(id);
    const words = id.split(".").slice(-3);
    return words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
  }

  const kinds = Object.keys(definitions)
    .filter((id) => id.startsWith("io.k8s.api.") && !id.endsWith("List"))
    .sort()
    .flatMap((id) => {
      const [served] = find(definitions, id)["x-kubernetes-group-version-kind"] ?? [];
      const name = served && declare(id);
      return name
        ? [`"${[served.group, served.version, served.kind].filter(Boolean).join("/")}": ${name};`]
        : [];
    });

  return `// Each type has only the fields that lead to an enum. A list or a map stands for its values.

    ${declarations.join("\n")}

    /** By apiVersion and kind. */
    export type ByKind = {\n${kinds.sort().join("\n")}\n};`;
}
