import type { Path, Problem } from "../finding/index.ts";
import type { Crd } from "../input/index.ts";
import { isObject } from "../input/json.ts";

const MESSAGE = "An integer above 2^53 is rounded in JavaScript, so the code may not have this exact value.";

/** The integers that the API server keeps exactly, and imported code cannot. */
export function roundedIn({ spec }: Crd): Problem[] {
  return spec.versions
    .flatMap(({ schema }, index) => [
      ...inSchema(schema?.openAPIV3Schema, ["spec", "versions", index, "schema", "openAPIV3Schema"]),
    ])
    .map((path) => ({ severity: "warning", code: "rounded", path, message: MESSAGE }));
}

function* inSchema(schema: unknown, path: Path): Generator<Path> {
  for (const [keyword, value] of membersOf(schema)) {
    const at = [...path, keyword];
    if (isAmong(keyword, "default enum example")) yield* inValue(value, at);
    if (isAmong(keyword, "items additionalProperties not")) yield* inSchema(value, at);
    if (!isAmong(keyword, "properties allOf anyOf oneOf")) continue;
    for (const [name, inner] of membersOf(value)) yield* inSchema(inner, [...at, name]);
  }
}

function* inValue(value: unknown, path: Path): Generator<Path> {
  const size = typeof value === "number" ? Math.abs(value) : 0;
  // Past 64 bits, the API server rounds too.
  if (size > Number.MAX_SAFE_INTEGER && size <= 2 ** 63) yield path;
  for (const [name, inner] of membersOf(value)) yield* inValue(inner, [...path, name]);
}

function isAmong(keyword: string | number, words: string): boolean {
  return words.split(" ").includes(String(keyword));
}

function membersOf(value: unknown): [string | number, unknown][] {
  if (Array.isArray(value)) return [...value.entries()];
  return isObject(value) ? Object.entries(value) : [];
}
