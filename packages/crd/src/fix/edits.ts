import { writeYaml } from "@trimtab/yaml";
import type { Path, SourceObject, Span } from "../finding/index.ts";
import { isObject, jsonText } from "../input/index.ts";
import { isList, memberOf } from "../validate/json.ts";

/** Text to put in place of a span. */
export interface Edit {
  readonly span: Span;
  readonly text: string;
}

/** A value as YAML of one line, which means the same within `{ }`. */
export function inline(value: unknown): string {
  return typeof value === "string" && /^[\w./-]+$/.test(value)
    ? writeYaml([value]).trimEnd()
    : jsonText(value);
}

/** What is at a path in JSON. */
export function memberAt(value: unknown, path: Path): unknown {
  return path.reduce((it, step) => (isList(it) ? it[Number(step)] : memberOf(it, String(step))), value);
}

/** Makes the edits of one object. Each is `undefined` where the layout is too unusual to edit safely. */
export class Edits {
  readonly #object: SourceObject;
  readonly #lines: readonly string[];

  constructor(object: SourceObject, lines: readonly string[]) {
    this.#object = object;
    this.#lines = lines;
  }

  rename(path: Path, name: string): Edit | undefined {
    if (memberAt(this.#object.value, [...path.slice(0, -1), name]) !== undefined) return undefined;
    return { span: this.#object.locate(path, true), text: inline(name) };
  }

  /** Quotes a scalar as it is written, so that `1.10` does not become `"1.1"`. */
  quote(path: Path): Edit | undefined {
    const span = this.#object.locate(path);
    const written = this.#lines[span.line - 1]?.slice(span.column - 1, span.end.column - 1) ?? "";
    return /^[\w.+-]+$/.test(written) ? { span, text: `"${written}"` } : undefined;
  }

  /** Replaces a scalar, or adds it. */
  set(path: Path, value: unknown): Edit | undefined {
    const old = memberAt(this.#object.value, path);
    if (old === undefined) return this.add(path, inline(value));
    const span = this.#object.locate(path);
    return typeof old === "object" || span.end.line > span.line ? undefined : { span, text: inline(value) };
  }

  /** Adds a member to a map, above the member `before` or else above the first. */
  add(path: Path, yaml: string, before = ""): Edit | undefined {
    const [parent, name] = [path.slice(0, -1), String(path.at(-1))];
    const map = memberAt(this.#object.value, parent);
    if (!isObject(map) || Object.hasOwn(map, name)) return undefined;
    const [first] = Object.keys(map);
    if (first === undefined) return undefined;
    const head = this.#object.locate([...parent, first], true);
    const inFlow = /\{\s*$/.test(`${this.#lines[head.line - 2] ?? ""}\n${this.#leadOf(head)}`);
    const at = Object.hasOwn(map, before) ? this.#object.locate([...parent, before], true) : head;
    if (!inFlow && !/^[ -]*$/.test(this.#leadOf(at))) return undefined;
    const gap = inFlow ? ", " : `\n${" ".repeat(at.column - 1)}`;
    return {
      span: { ...at, end: { line: at.line, column: at.column } },
      text: `${inline(name)}: ${yaml}${gap}`,
    };
  }

  /** Removes a scalar that has a line to itself. */
  remove(path: Path): Edit | undefined {
    const old = memberAt(this.#object.value, path);
    const [key, value] = [this.#object.locate(path, true), this.#object.locate(path)];
    const { end } = value;
    if (old === undefined || typeof old === "object" || end.line > key.line) return undefined;
    // An alias elsewhere may need its anchor.
    if (/\s&\S/.test(this.#leadOf(value))) return undefined;
    const trail = this.#lines[end.line - 1]?.slice(end.column - 1) ?? "";
    if (this.#leadOf(key).trim() !== "" || !/^\s*(#|$)/.test(trail)) return undefined;
    return { span: { line: key.line, column: 1, end: { line: key.line + 1, column: 1 } }, text: "" };
  }

  #leadOf({ line, column }: Span): string {
    return this.#lines[line - 1]?.slice(0, column - 1) ?? "";
  }
}
