import type { SourceCrd } from "../input/index.ts";
import { childrenOf, type Code } from "./code.ts";
import { identifier, Parts } from "./parts.ts";
import { print } from "./print.ts";
import { definitionCode } from "./resource.ts";

export { roundedIn } from "./rounded.ts";

/**
 * A TypeScript module that exports a resource for each CRD, named after its kind. Each resource's `crd()` has
 * the same `spec` as the original.
 *
 * @throws InputError at the first thing that cannot be imported
 */
export function importCrds(crds: readonly SourceCrd[]): string {
  const parts = new Parts();
  const definitions = crds.map((crd) => {
    const kind = identifier(crd.value.spec.names.kind);
    const [owner = ""] = crd.value.spec.group.split(".");
    return { name: parts.claim([kind, identifier(owner) + kind]), code: definitionCode(crd, parts) };
  });
  const { named, exports } = parts.resolve(definitions);

  const k8s = [...named, ...exports].some(({ code }) => usesK8s(code)) ? "k8s, " : "";
  const statements = [
    `import { defineResource, ${k8s}z } from "trimtab";`,
    ...named.map(({ name, code }) => `const ${name} = ${print(code, "", `const ${name} = ;`.length)};`),
    ...exports.map(({ name, code }) => `export const ${name} = defineResource(${print(code, "", 0)});`),
  ];
  return `${statements.join("\n\n")}\n`;
}

function usesK8s(code: Code): boolean {
  return (code.is === "chain" && code.head === "k8s") || childrenOf(code).some(usesK8s);
}
