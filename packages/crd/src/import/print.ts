// Lays code out much as Prettier would. Prettier itself is many times the size of this package, and takes
// seconds over a large CRD.
import type { Call, Chain, Code } from "./code.ts";

const WIDTH = 110;
const NARROWEST_TEXT = 60;
const STEP = "  ";

// What could end a line, or hide or reorder what a reader sees.
const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Prints an expression on a line that has `indent`, and `taken` more columns of other things. */
export function print(code: Code, indent: string, taken: number): string {
  const line = oneLine(code, WIDTH - indent.length - taken);
  if (line !== undefined) return line;
  const inner = indent + STEP;
  switch (code.is) {
    case "token":
      return code.source;
    case "text":
      return wrap(code.text, Math.max(NARROWEST_TEXT, WIDTH - inner.length - 6))
        .map(quote)
        .join(` +\n${inner}`);
    case "list":
      return `[${lines(code.items, indent)}]`;
    case "object": {
      const members = code.members.map(([name, value]) => `\n${inner}${printMember(name, value, inner)},`);
      return members.length === 0 ? "{}" : `{${members.join("")}\n${indent}}`;
    }
    case "chain":
      return printChain(code, indent, taken);
  }
}

function printMember(name: string, value: Code, indent: string): string {
  const label = `${key(name)}:`;
  const printed = print(value, indent, label.length + 2);
  const isLongText = value.is === "text" && indent.length + label.length + printed.length + 2 > WIDTH;
  return isLongText ? `${label}\n${indent}${STEP}${printed}` : `${label} ${printed}`;
}

function printChain({ head, calls }: Chain, indent: string, taken: number): string {
  const name = typeof head === "string" ? head : "";
  const [first, ...others] = calls;
  if (!first) return name;
  if (others.length === 0) return name + printCall(first, indent, taken + name.length);

  const inner = indent + STEP;
  const below = (rest: readonly Call[]) =>
    rest.map((next) => `\n${inner}${printCall(next, inner, 1)}`).join("");
  const start =
    /^[A-Z]/.test(name) && oneLine({ is: "chain", head, calls: [first] }, WIDTH - inner.length - taken);
  if (!start) return name + below(calls);
  const [only] = others;
  return only && others.length === 1
    ? start + printCall(only, indent, taken + start.length)
    : start + below(others);
}

function printCall({ method, args }: Call, indent: string, taken: number): string {
  const room = WIDTH - indent.length - taken - method.length - 3;
  const line = joined(args, room);
  if (line !== undefined || args.length === 0) return `.${method}(${line ?? ""})`;

  const last = args.at(-1);
  const before = joined(args.slice(0, -1), room - 2);
  if (before === undefined || !(last?.is === "object" || last?.is === "list")) {
    return `.${method}(${lines(args, indent)})`;
  }
  return `.${method}(${before && `${before}, `}${print(last, indent, WIDTH)})`;
}

function lines(items: readonly Code[], indent: string): string {
  if (items.length === 0) return "";
  return `${items.map((item) => `\n${indent}${STEP}${print(item, indent + STEP, 1)},`).join("")}\n${indent}`;
}

// Gives up as soon as the room is used, so that trying it at each level of a deep schema stays cheap.
function oneLine(code: Code, room: number): string | undefined {
  if (room < 0) return undefined;
  const fitting = (text: string | undefined) =>
    text !== undefined && text.length <= room ? text : undefined;
  switch (code.is) {
    case "token":
      return fitting(code.source);
    case "text":
      return fitting(code.text) === undefined ? undefined : fitting(quote(code.text));
    case "list": {
      const items = joined(code.items, room - 2);
      return items === undefined ? undefined : `[${items}]`;
    }
    case "object": {
      if (code.members.length === 0) return "{}";
      if (code.tall) return undefined;
      let line = "{";
      for (const [name, value] of code.members) {
        const printed = oneLine(value, room - line.length);
        if (printed === undefined) return undefined;
        line += ` ${key(name)}: ${printed},`;
      }
      return fitting(`${line.slice(0, -1)} }`);
    }
    case "chain": {
      let line = typeof code.head === "string" ? code.head : "";
      for (const { method, args } of code.calls) {
        const printed = joined(args, room - line.length - method.length - 3);
        if (printed === undefined) return undefined;
        line += `.${method}(${printed})`;
      }
      return fitting(line);
    }
  }
}

function joined(items: readonly Code[], room: number): string | undefined {
  let line = "";
  for (const item of items) {
    if (line !== "") line += ", ";
    const printed = oneLine(item, room - line.length);
    if (printed === undefined) return undefined;
    line += printed;
  }
  return room < 0 ? undefined : line;
}

// Breaks after the text's own line ends, and after spaces where a line is still too long.
function wrap(text: string, width: number): string[] {
  return text.split(/(?<=\n)(?!\n)/).flatMap((line) => {
    const pieces = [""];
    for (const word of line.split(/(?<= )(?! )/)) {
      const piece = pieces.pop() ?? "";
      pieces.push(...(piece !== "" && piece.length + word.length > width ? [piece, word] : [piece + word]));
    }
    return pieces;
  });
}

function key(name: string): string {
  // Even in quotes, this name would set the object's prototype.
  if (name === "__proto__") return `[${quote(name)}]`;
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : quote(name);
}

function quote(text: string): string {
  const double = JSON.stringify(text).replace(UNSEEN, (character) => {
    const code = (character.codePointAt(0) ?? 0).toString(16);
    return code.length > 4 ? `\\u{${code}}` : `\\u${code.padStart(4, "0")}`;
  });
  if (!text.includes('"') || text.split('"').length <= text.split("'").length) return double;
  const body = double.slice(1, -1).replace(/\\.|'/g, (piece) => ({ '\\"': '"', "'": "\\'" })[piece] ?? piece);
  return `'${body}'`;
}
