import type { ValidationRule } from "./openapi.ts";

const KEYWORDS = new Set(
  [
    "true false null in as break const continue else for function if import let loop",
    "package namespace return var void while",
  ].flatMap((line) => line.split(" ")),
);

/** A field's name as Kubernetes escapes it in CEL, or `undefined` if CEL cannot reach such a field. */
export function celName(field: string): string | undefined {
  if (!/^[A-Za-z_./-][\w./-]*$/.test(field)) return undefined;
  if (KEYWORDS.has(field)) return `__${field}__`;
  return field
    .replaceAll("__", "__underscores__")
    .replaceAll(".", "__dot__")
    .replaceAll("-", "__dash__")
    .replaceAll("/", "__slash__");
}

/** Whether a rule compares the new value with the stored one. */
export function usesOldSelf({ rule }: ValidationRule): boolean {
  const withoutStrings = rule.replace(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g, "");
  return /(?<![\w.])oldSelf\b/.test(withoutStrings);
}
