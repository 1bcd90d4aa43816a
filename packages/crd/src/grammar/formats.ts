// The string formats of a schema, as loosely or strictly as the API server checks them.
import { parseAddress, parsePrefix } from "./address.ts";
import { regexOf } from "./regex.ts";
import { parseLooseDuration, parseTime } from "./time.ts";
import { parseUrl } from "./url.ts";

const matches = (pattern: string) => (text: string) => regexOf(pattern)?.matcher(text).matches() === true;
const uuid = (version: string, variant: string) =>
  matches(`(?i)[0-9a-f]{8}-?[0-9a-f]{4}-?${version}[0-9a-f]{3}-?${variant}[0-9a-f]{3}-?[0-9a-f]{12}`);

const ATOM = "[-\\w!#$%&'*+/=?^`{|}~\\x{80}-\\x{10ffff}]+";
const QUOTED = String.raw`"([^"\\\r\n]|\\.)+"`;
const MAILBOX = String.raw`(${ATOM}(\.${ATOM})*|${QUOTED})@ *(${ATOM}(\.${ATOM})*|\[[\da-fA-F:.]+\])`;
const BYTE = String.raw`\s*(0|[1-9]\d?|1\d\d|2[0-4]\d|25[0-5])\s*`;
const LETTER = String.raw`a-zA-Z0-9\p{S}\p{L}`;

const isHostname = matches(
  String.raw`[${LETTER}](-?[${LETTER}]*)|([${LETTER}]([-${LETTER}]*[${LETTER}])?\.)+[a-zA-Z\p{L}]{2,63}`,
);
const isCard = matches(
  String.raw`4\d{12}(\d{3})?|5[1-5]\d{14}|6(011|5\d\d)\d{12}|3[47]\d{13}|3(0[0-5]|[68]\d)\d{11}|(2131|1800|35\d{3})\d{11}`,
);
const isDate = (text: string) => parseTime(`${text}T00:00:00Z`) !== undefined;
/** The length of a text as the API server counts it. */
export const bytesIn = (text: string) => new TextEncoder().encode(text).length;
const sum = (digits: string, weigh: (digit: number, index: number) => number) =>
  [...digits].reduce((total, digit, index) => total + weigh(digit === "X" ? 10 : Number(digit), index), 0);

function isIsbn10(text: string): boolean {
  const digits = text.replace(/[\s-]/g, "");
  return /^\d{9}[\dX]$/.test(digits) && sum(digits, (digit, index) => digit * (index + 1)) % 11 === 0;
}

function isIsbn13(text: string): boolean {
  const digits = text.replace(/[\s-]/g, "");
  return /^\d{13}$/.test(digits) && sum(digits, (digit, index) => digit * (index % 2 ? 3 : 1)) % 10 === 0;
}

const FORMATS = new Map<string, (text: string) => boolean>(
  Object.entries({
    bsonobjectid: matches("(?i)[0-9a-f]{24}"),
    uri: (text) => parseUrl(text) !== undefined,
    email: matches(
      String.raw`[ \t]*(${MAILBOX}|((${ATOM}|\.|${QUOTED})[ \t]*)*< *${MAILBOX}>)[ \t]*(\(.*\)[ \t]*)?`,
    ),
    hostname: (text) =>
      bytesIn(text) <= 255 && text.split(".").every((part) => bytesIn(part) <= 63) && isHostname(text),
    ipv4: (text) => text.includes(".") && parseAddress(text, true) !== undefined,
    ipv6: (text) => parseAddress(text)?.bits === 128,
    cidr: (text) => parsePrefix(text, true) !== undefined,
    mac: (text) =>
      /^([\da-f]{2}([-:])([\da-f]{2}\2)+[\da-f]{2}|([\da-f]{4}\.)+[\da-f]{4})$/i.test(text.slice(0, 60)) &&
      [12, 16, 40].includes(text.replace(/[-:.]/g, "").length),
    uuid: uuid("[0-9a-f]", "[0-9a-f]"),
    uuid3: uuid("3", "[0-9a-f]"),
    uuid4: uuid("4", "[89ab]"),
    uuid5: uuid("5", "[89ab]"),
    isbn: (text) => isIsbn10(text) || isIsbn13(text),
    isbn10: isIsbn10,
    isbn13: isIsbn13,
    creditcard(text) {
      const digits = text.replace(/\D/g, "");
      const luhn = (digit: number, index: number) =>
        (digits.length - index) % 2 ? digit : digit * 2 - (digit > 4 ? 9 : 0);
      return isCard(digits) && sum(digits, luhn) % 10 === 0;
    },
    ssn: matches(String.raw`\d{3}[- ]\d{2}[- ]\d{4}`),
    hexcolor: matches("#?([0-9a-fA-F]{3}){1,2}"),
    rgbcolor: matches(String.raw`rgb\(${BYTE},${BYTE},${BYTE}\)`),
    byte: (text) => text.length % 4 === 0 && /^[A-Za-z\d+/]+={0,2}$/.test(text),
    password: () => true,
    date: isDate,
    duration: (text) => parseLooseDuration(text) !== undefined,
    datetime(text) {
      const [date = "", time = ""] = text.toLowerCase().split("t");
      return isDate(date) && /^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(.\d+)?(z|[-+]\d\d:\d\d)$/.test(time);
    },
  } satisfies Record<string, (text: string) => boolean>),
);

/** Whether the text has the format, or `undefined` for a format that the API server ignores. */
export function fitsFormat(format: string, text: string): boolean | undefined {
  return FORMATS.get(format.replaceAll("-", ""))?.(text);
}
