// Text, regular expressions and named formats. Positions count code points.
import { fitsFormat, NAMES, regexOf, type NameRule } from "../../grammar/index.ts";
import { box, fail, is, typeOf, Undecided, utf8, type Box, type Value } from "../value.ts";
import type { Overloads } from "./overloads.ts";
import { printDouble } from "./standard.ts";
import { printDuration, printTime } from "./time.ts";

// Go's white space has U+0085, and lacks U+FEFF.
const SPACE = /\p{White_Space}/u;
const QUOTED: Record<string, string> = {
  "\x07": "a",
  "\b": "b",
  "\f": "f",
  "\n": "n",
  "\r": "r",
  "\t": "t",
  "\v": "v",
  "\\": "\\",
  '"': '"',
};

const matcher = (text: string, pattern: string) =>
  regexOf(pattern)?.matcher(text) ?? fail(`error parsing regexp: ${pattern}`);
const matches = (text: string, pattern: string) => matcher(text, pattern).find();

function findAll(text: string, pattern: string, most = -1n): string[] {
  const search = matcher(text, pattern);
  const found: string[] = [];
  for (let end = -1; found.length !== Number(most) && search.find(); end = search.end()) {
    // Go leaves out an empty match right after another match.
    if (search.end() !== end) found.push(search.group() ?? "");
  }
  return found;
}

function substring(text: string, start: bigint, end?: bigint): string {
  const characters = [...text];
  end ??= BigInt(characters.length);
  if (start < 0 || start > end || end > characters.length) fail(`index out of range: ${start} to ${end}`);
  return characters.slice(Number(start), Number(end)).join("");
}

const lengthOf = (text: string) => BigInt([...text].length);

function search(direction: "indexOf" | "lastIndexOf", text: string, part: string, from?: bigint): bigint {
  if (from !== undefined && from < 0) fail(`index out of range: ${from}`);
  if (from !== undefined && part === "") return from;
  if (from !== undefined && from >= lengthOf(text)) return -1n;
  const at = text[direction](part, from === undefined ? undefined : substring(text, 0n, from).length);
  return at < 0 ? -1n : lengthOf(text.slice(0, at));
}

function split(text: string, separator: string, most = -1n): string[] {
  const parts = separator ? text.split(separator) : [...text];
  if (most < 0 || most >= parts.length) return parts;
  return most === 0n
    ? []
    : [...parts.slice(0, Number(most) - 1), parts.slice(Number(most) - 1).join(separator)];
}

function replace(text: string, old: string, by: string, most = -1n): string {
  const parts = old ? text.split(old) : ["", ...text, ""];
  if (most < 0 || most >= parts.length - 1) return parts.join(by);
  return [...parts.slice(0, Number(most)), parts.slice(Number(most)).join(old)].join(by);
}

function trim(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && SPACE.test(text.charAt(start))) start++;
  while (start < end && SPACE.test(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

const join = (list: Value[], separator = "") =>
  list.map((item) => (typeof item === "string" ? item : fail("join: invalid input"))).join(separator);
const quote = (text: string) =>
  `"${[...text].map((one) => (QUOTED[one] ? `\\${QUOTED[one]}` : one)).join("")}"`;

function escape(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const [letter, digits] = code < 0x80 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
  return `\\${letter}${code.toString(16).padStart(digits, "0")}`;
}

/** A value as `%s` prints it. Inside a list or map it looks like a literal. */
function print(value: Value, isInside = false): string {
  const literal = (name: string, text: string) => (isInside ? `${name}(${quote(text)})` : text);
  if (typeof value === "string")
    return isInside ? quote(value).replace(/(?! )[\p{C}\p{Z}]/gu, escape) : value;
  if (typeof value === "number") return isInside ? value.toFixed(6) : printDouble(value);
  if (typeof value !== "object" || value === null) return `${value}`;
  if (value instanceof Uint8Array)
    return (isInside ? "b" : "") + print(new TextDecoder().decode(value), isInside);
  if (Array.isArray(value)) return `[${value.map((item) => print(item, true)).join(", ")}]`;
  if (value instanceof Map) {
    return `{${[...value]
      .map((entry) => entry.map((side) => print(side, true)).join(":"))
      .sort()
      .join(", ")}}`;
  }
  if (is("timestamp", value)) return literal("timestamp", printTime(value));
  if (is("duration", value)) return literal("duration", printDuration(value));
  return is("uint", value) || is("type", value)
    ? `${value.value}`
    : fail(`%s cannot print a ${typeOf(value)}`);
}

function format(template: string, args: Value[]): string {
  let next = 0;
  return template.replace(/%(?:\.(\d+))?(.?)/g, (_, precision: string | undefined, verb: string) => {
    if (verb === "%") return "%";
    const given = args[next++];
    if (given === undefined) fail(`index ${next - 1} out of range`);
    const value = is("uint", given) ? given.value : given;
    const radix = { d: 10, b: 2, o: 8, x: 16, X: 16 }[verb];
    const cased = (text: string) => (verb === "X" ? text.toUpperCase() : text);
    if (verb === "s") return print(value);
    if (radix && typeof value === "bigint") return cased(value.toString(radix));
    if (radix === 2 && typeof value === "boolean") return value ? "1" : "0";
    if (radix === 16 && (typeof value === "string" || value instanceof Uint8Array)) {
      const bytes = typeof value === "string" ? utf8(value) : value;
      return cased([...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join(""));
    }
    if (verb === "f" && typeof value === "number") {
      const digits = Number(precision ?? 6);
      const options = {
        minimumFractionDigits: digits,
        maximumFractionDigits: digits,
        roundingMode: "halfEven",
      };
      return value.toLocaleString("en-US", options as Intl.NumberFormatOptions);
    }
    throw new Undecided(`Trimtab cannot format a ${typeOf(value)} with %${verb}`);
  });
}

const prefixOf = ({ fits, shape }: NameRule): NameRule => ({
  fits: (text) => fits(text.replace(/.-$/, "a")),
  shape,
});
const FORMATS = new Map<string, NameRule>([
  ...Object.entries(NAMES),
  ...(["dns1123Label", "dns1123Subdomain", "dns1035Label"] as const).map(
    (name) => [`${name}Prefix`, prefixOf(NAMES[name])] as const,
  ),
  ...["uri", "uuid", "byte", "date", "datetime"].map(
    (name) =>
      [name, { fits: (text: string) => fitsFormat(name, text) === true, shape: `a valid ${name}` }] as const,
  ),
]);

/** CEL's text functions, with Kubernetes' `strings`, `regex` and `format` libraries. */
export const STRINGS: Overloads = {
  ".contains(string,string)": (text: string, part: string) => text.includes(part),
  ".startsWith(string,string)": (text: string, part: string) => text.startsWith(part),
  ".endsWith(string,string)": (text: string, part: string) => text.endsWith(part),
  ".matches(string,string)": matches,
  "matches(string,string)": matches,
  ".find(string,string)": (text: string, pattern: string) => findAll(text, pattern, 1n)[0] ?? "",
  ".findAll(string,string)": findAll,
  ".findAll(string,string,int)": findAll,
  ".charAt(string,int)": (text: string, at: bigint) =>
    at === lengthOf(text) ? "" : substring(text, at, at + 1n),
  ".indexOf(string,string)": search.bind(null, "indexOf"),
  ".indexOf(string,string,int)": search.bind(null, "indexOf"),
  ".lastIndexOf(string,string)": search.bind(null, "lastIndexOf"),
  ".lastIndexOf(string,string,int)": search.bind(null, "lastIndexOf"),
  ".lowerAscii(string)": (text: string) => text.replace(/[A-Z]+/g, (run) => run.toLowerCase()),
  ".upperAscii(string)": (text: string) => text.replace(/[a-z]+/g, (run) => run.toUpperCase()),
  ".replace(string,string,string)": replace,
  ".replace(string,string,string,int)": replace,
  ".split(string,string)": split,
  ".split(string,string,int)": split,
  ".substring(string,int)": substring,
  ".substring(string,int,int)": substring,
  ".trim(string)": trim,
  ".join(list)": join,
  ".join(list,string)": join,
  ".format(string,list)": format,
  "strings.quote(string)": quote,

  ...Object.fromEntries([...FORMATS.keys()].map((name) => [`format.${name}()`, () => box("format", name)])),
  "format.named(string)": (name: string) =>
    box("optional", FORMATS.has(name) ? box("format", name) : undefined),
  ".validate(format,string)"({ value: name }: Box<"format">, text: string) {
    const rule = FORMATS.get(name);
    return box("optional", rule?.fits(text) ? undefined : [`must be ${rule?.shape}`]);
  },
};
