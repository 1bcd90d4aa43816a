// The API server matches with RE2, and Zod with JavaScript. Some syntax exists in only one of them, and some
// means different things in each, so a pattern is translated piece by piece and not just copied.

/** A pattern in RE2's syntax, or why there is none. */
export type Translation = { pattern: string } | { problem: string };

// RE2's \s is ASCII only, and its dot stops only at \n.
const SPACE = String.raw`\t-\r\p{Z}\x{FEFF}`;
const NOT_SPACE =
  String.raw`\x00-\x08\x0E-\x1F!-\x9F\xA1-\x{167F}\x{1681}-\x{1FFF}\x{200B}-\x{2027}\x{202A}-\x{202E}` +
  String.raw`\x{2030}-\x{205E}\x{2060}-\x{2FFF}\x{3001}-\x{FEFE}\x{FF00}-\x{10FFFF}`;
const DOT = String.raw`[^\n\r\p{Zl}\p{Zp}]`;

const MAX_REPEAT = 1000;

const ESCAPE = String.raw`\\(?:[pPu]\{[^}]*\}|u[\dA-Fa-f]{4}|x[\dA-Fa-f]{2}|0\d|.)`;
const TOKEN = new RegExp(
  String.raw`${ESCAPE}|\[(?:\\.|[^\]\\])*\]|\(\?(?:<?[=!]|<[^>]*>|[^:]*:)|\{\d+(?:,\d*)?\}|.`,
  "gsu",
);
const CLASS_TOKEN = new RegExp(`${ESCAPE}|.`, "gsu");

class Untranslatable extends Error {}

/** Rewrites a regular expression so that RE2 matches the same strings. */
export function toRe2({ source, flags }: RegExp): Translation {
  try {
    checkFlags(flags);
    const tokens = source.match(TOKEN) ?? [];
    checkRepeats(tokens);
    return { pattern: tokens.map((token) => translate(token, flags.includes("u"))).join("") };
  } catch (error) {
    if (error instanceof Untranslatable) return { problem: error.message };
    throw error;
  }
}

/** A pattern that matches exactly this text. */
export function quote(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

function checkFlags(flags: string): void {
  const flag = /[^dgu]/.exec(flags)?.[0];
  if (flag === undefined) return;
  const fixes: Record<string, string> = {
    i: "Spell out both cases, as in [a-zA-Z].",
    s: String.raw`Write [\s\S] in place of the dot.`,
    m: String.raw`Write (^|\n) and (\n|$) in place of the anchors.`,
  };
  throw new Untranslatable(`A CRD's pattern cannot have the flag "${flag}". ${fixes[flag] ?? "Remove it."}`);
}

// RE2 limits the product of nested counts, not only each count.
function checkRepeats(tokens: readonly string[]): void {
  const enclosing: number[] = [];
  let largest = 1;
  let last = 1;
  for (const token of tokens) {
    const count = /^\{(?:\d+,)?(\d+),?\}$/.exec(token)?.[1];
    if (token.startsWith("(")) {
      enclosing.push(largest);
      largest = last = 1;
    } else if (token === ")") {
      last = largest;
      largest = enclosing.pop() ?? 1;
    } else {
      last = count === undefined ? 1 : last * Number(count);
    }
    largest = Math.max(largest, last);
    if (largest > MAX_REPEAT) {
      throw new Untranslatable(`RE2 repeats at most ${MAX_REPEAT} times in all. Use + or *, with .max().`);
    }
  }
}

function translate(token: string, unicode: boolean): string {
  if (token === ".") return DOT;
  if (token === "\\s") return `[${SPACE}]`;
  if (token === "\\S") return `[^${SPACE}]`;
  if (token === "\\b" || token === "\\B") return token;
  if (token.startsWith("\\")) return translateEscape(token, unicode);
  if (token.startsWith("[")) return translateClass(token, unicode);
  if (/^\(\?<?[=!]/.test(token)) {
    throw new Untranslatable(
      "The API server uses RE2, which has no lookahead or lookbehind. Use several .regex() calls, or k8s.rule().",
    );
  }
  if (token.startsWith("(?<")) return "(";
  if (token.startsWith("(?") && token !== "(?:") throw unsupported(token);
  return character(token, unicode);
}

function translateClass(token: string, unicode: boolean): string {
  if (token === "[^]" || token === "[\\s\\S]") return "[\\s\\S]";
  if (token === "[]") throw unsupported(token);
  const members = (token.slice(1, -1).match(CLASS_TOKEN) ?? []).map((piece, index, pieces) => {
    if (piece === "\\s") return SPACE;
    if (piece === "\\S") return NOT_SPACE;
    // RE2 would take "[:" for the start of a POSIX class.
    if (piece === "[") return "\\[";
    // Beside a class such as \w, JavaScript takes a hyphen literally.
    const isClass = (offset: number) => /^\\[dws]$/i.test(pieces[index + offset] ?? "");
    if (piece === "-" && (isClass(-1) || isClass(1))) return "\\-";
    return piece.startsWith("\\") ? translateEscape(piece, unicode) : character(piece, unicode);
  });
  return `[${members.join("")}]`;
}

function translateEscape(token: string, unicode: boolean): string {
  if (/^\\([dDwWtnrfv]|x..|[ -/:-@[-`{-~])$/.test(token)) return token;
  if (token === "\\0") return "\\x00";
  if (/^\\([1-9]|k)$/.test(token)) {
    throw new Untranslatable("The API server uses RE2, which has no backreferences. Use k8s.rule().");
  }
  if (/^\\[pPu]\{/.test(token) && !unicode) {
    throw new Untranslatable(`JavaScript reads ${token} as plain letters here. Add the flag "u".`);
  }
  const code = /^\\u\{?([\dA-Fa-f]+)\}?$/.exec(token)?.[1];
  if (code && !/^d[89a-f]..$/i.test(code)) return `\\x{${code}}`;
  const property = /^\\([pP])\{(?:([LMNPSZ][a-z]?|C[cfos])|(?:Script|sc)=(\w{5,}|Han|Thai|Lao))\}$/.exec(
    token,
  );
  if (property) return `\\${property[1]}{${property[2] ?? property[3]}}`;
  throw unsupported(token);
}

function character(text: string, unicode: boolean): string {
  if (unicode || (text.codePointAt(0) ?? 0) <= 0xffff) return text;
  throw new Untranslatable(`JavaScript reads ${text} as two characters here. Add the flag "u".`);
}

function unsupported(token: string): Untranslatable {
  return new Untranslatable(
    `The API server uses RE2, which does not read ${token} as JavaScript does. List the characters instead.`,
  );
}
