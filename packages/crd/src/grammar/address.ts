/** An IP address. */
export interface Address {
  readonly bits: 32 | 128;
  readonly value: bigint;
}

/** An address with a prefix length. */
export interface Prefix extends Address {
  readonly length: number;
}

/** Reads an address. Schema formats are `sloppy`: they allow leading zeros, which CEL does not. */
export function parseAddress(text: string, sloppy = false): Address | undefined {
  const bits = text.includes(":") ? 128 : 32;
  const value = bits === 128 ? parseV6(text, sloppy) : parseV4(text, sloppy);
  return value === undefined ? undefined : { bits, value };
}

/** Reads `ADDRESS/LENGTH`. */
export function parsePrefix(text: string, sloppy = false): Prefix | undefined {
  const [, start = "", length = ""] =
    (sloppy ? /^([^/]*)\/(\d+)$/ : /^([^/]*)\/(0|[1-9]\d*)$/).exec(text) ?? [];
  const address = parseAddress(start, sloppy);
  return address && Number(length) <= address.bits ? { ...address, length: Number(length) } : undefined;
}

/** The canonical text of an address, by RFC 5952. */
export function printAddress({ bits, value }: Address): string {
  if (bits === 32) return [24n, 16n, 8n, 0n].map((shift) => (value >> shift) & 255n).join(".");
  const groups = Array.from({ length: 8 }, (_, at) =>
    ((value >> BigInt(112 - 16 * at)) & 0xffffn).toString(16),
  );
  const text = `:${groups.join(":")}:`;
  const [zeros] = (text.match(/(:0){2,}:/g) ?? []).sort((a, b) => b.length - a.length);
  return (zeros ? text.replace(zeros, "::") : text).replace(/^:(?!:)|(?<!:):$/g, "");
}

function parseV4(text: string, sloppy: boolean): bigint | undefined {
  const parts = text.split(".");
  const digits = sloppy ? /^\d+$/ : /^(0|[1-9]\d*)$/;
  if (parts.length !== 4 || !parts.every((part) => digits.test(part) && Number(part) < 256)) return undefined;
  return parts.reduce((value, part) => (value << 8n) | BigInt(part), 0n);
}

function parseV6(text: string, sloppy: boolean): bigint | undefined {
  if (text.includes(".")) {
    const start = text.lastIndexOf(":") + 1;
    const end = parseV4(text.slice(start), sloppy);
    if (end === undefined) return undefined;
    text = `${text.slice(0, start)}${(end >> 16n).toString(16)}:${(end & 0xffffn).toString(16)}`;
  }
  const [left = [], right, extra] = text.split("::").map((half) => (half ? half.split(":") : []));
  const missing = 8 - left.length - (right?.length ?? 0);
  if (extra || (right ? missing < 1 : missing !== 0)) return undefined;
  const groups = [...left, ...Array<string>(missing).fill("0"), ...(right ?? [])];
  const digits = sloppy ? /^0*[\da-f]{1,4}$/i : /^[\da-f]{1,4}$/i;
  if (!groups.every((group) => digits.test(group))) return undefined;
  return groups.reduce((value, group) => (value << 16n) | BigInt(`0x${group}`), 0n);
}
