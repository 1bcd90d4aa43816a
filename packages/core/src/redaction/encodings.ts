// A secret is rarely quoted as it is. Encoders differ in which characters they escape, and they nest, so there are
// too many spellings to look for. The text is decoded instead, and searched again.
import type { Span } from "./spans.ts";

/** Finds what is secret in text that is taken as it stands. */
export type Search = (text: string) => Span[];

interface Escapes {
  readonly pattern: RegExp;
  readonly decode: (escape: string) => string;
}

// A value in a JSON file, in a field that the server quotes, in a log line of JSON.
const DEEPEST = 3;

const CONTROLS: Record<string, string> = {
  0: "\0",
  a: "\x07",
  b: "\b",
  e: "\x1b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

const ESCAPES: readonly Escapes[] = [
  {
    // JSON, Go's %q, JavaScript and YAML.
    pattern: /\\(?:u[\da-fA-F]{4}|U[\da-fA-F]{8}|x[\da-fA-F]{2}|.)/g,
    decode: (escape) =>
      escape.length > 2
        ? characterOf(parseInt(escape.slice(2), 16))
        : (CONTROLS[escape.charAt(1)] ?? escape.charAt(1)),
  },
  {
    // One character of UTF-8 in a URL.
    pattern: /%[\da-f]{2}(?:%[89ab][\da-f]){0,3}/gi,
    decode: (escape) => Buffer.from(escape.replaceAll("%", ""), "hex").toString(),
  },
  {
    // XML and HTML, as in a proxy's error page.
    pattern: /&(?:#\d{1,7}|#x[\da-fA-F]{1,6}|amp|lt|gt|quot|apos);/g,
    decode: (escape) => ENTITIES[escape.slice(1, -1)] ?? characterOf(Number(`0${escape.slice(2, -1)}`)),
  },
];

// Where a run of these begins is not known, so each is read from every offset within one group of digits.
const RUNS = [
  { pattern: /[\w+/-]{8,}={0,2}/g, encoding: "base64", offsets: [0, 1, 2, 3] },
  { pattern: /[\da-f]{8,}/gi, encoding: "hex", offsets: [0, 1] },
] as const;

/**
 * What `search` finds in a text or in any reading of it. A run of base64 or hex that holds a secret counts whole.
 * Decoding only shortens a text, so one that is too short for the `shortest` that can be found is not read further.
 */
export function searchDecoded(text: string, search: Search, shortest = 0): Span[] {
  if (text.length < shortest) return [];
  const runs = new Map<string, boolean>();

  function spansIn(current: string, depth: number): Span[] {
    const found = [search(current)];
    if (depth === 0) return found.flat();
    for (const escapes of ESCAPES) {
      const decoded = current.replace(escapes.pattern, escapes.decode);
      if (decoded !== current) found.push(inSource(spansIn(decoded, depth - 1), current, escapes));
    }
    for (const run of RUNS) {
      for (const { 0: digits, index } of current.matchAll(run.pattern)) {
        if (holdsSecret(digits, run, depth)) found.push([[index, index + digits.length]]);
      }
    }
    return found.flat();
  }

  function holdsSecret(digits: string, { encoding, offsets }: (typeof RUNS)[number], depth: number): boolean {
    if (Buffer.byteLength(digits, encoding) < shortest) return false;
    const key = `${encoding} ${digits}`;
    const holds =
      runs.get(key) ??
      offsets.some((offset) => {
        const decoded = Buffer.from(digits.slice(offset), encoding).toString();
        // What is not UTF-8 has no further encoding inside it.
        return spansIn(decoded, decoded.includes("\ufffd") ? 0 : depth - 1).length > 0;
      });
    runs.set(key, holds);
    return holds;
  }

  return spansIn(text, DEEPEST);
}

// Where the spans of a decoded text were before it was decoded.
function inSource(spans: Span[], source: string, { pattern, decode }: Escapes): Span[] {
  if (spans.length === 0) return spans;
  const origins: number[] = [];
  let next = 0;
  for (const { 0: escape, index } of source.matchAll(pattern)) {
    while (next < index) origins.push(next++);
    for (let left = decode(escape).length; left > 0; left--) origins.push(index);
    next += escape.length;
  }
  while (next < source.length) origins.push(next++);
  return spans.map(([start, end]) => [origins[start] ?? 0, origins[end] ?? source.length]);
}

function characterOf(code: number): string {
  return code <= 0x10ffff ? String.fromCodePoint(code) : "\ufffd";
}
