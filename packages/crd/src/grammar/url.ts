// JavaScript's URL mends what Go refuses, and refuses a bare path, which Go takes.
import { parseAddress } from "./address.ts";

/** The parts of a URL, as they were written. */
export interface Url {
  readonly scheme: string;
  readonly host: string;
  readonly path: string;
  readonly query: string;
}

const BAD_ESCAPE = /%(?![\da-f]{2})/i;

/** Reads an absolute URL or an absolute path, as Go's `ParseRequestURI` does: a `#` is not special. */
export function parseUrl(text: string): Url | undefined {
  if (/[^ -~\x80-\uffff]/.test(text)) return undefined;
  if (text === "*") return { scheme: "", host: "", path: text, query: "" };
  const [, name = "", rest = "", query = ""] = /^(?:([a-z][-a-z\d+.]*):)?([^?]*)\??(.*)$/is.exec(text) ?? [];
  const scheme = name.toLowerCase();
  if (!rest.startsWith("/")) return scheme ? { scheme, host: "", path: "", query } : undefined;

  const [, authority = "", path = rest] = (scheme ? /^\/\/([^/]*)(.*)$/s.exec(rest) : null) ?? [];
  const at = authority.lastIndexOf("@");
  const [user, host] = [authority.slice(0, at + 1), authority.slice(at + 1)];
  if (!/^[-\w.:~!$&'()*+,;=%@]*$/.test(user) || BAD_ESCAPE.test(user) || BAD_ESCAPE.test(path))
    return undefined;
  const hostFits = host.includes("[")
    ? parseAddress(/^\[([^%]*)(%25.+)?\](:\d*)?$/.exec(host)?.[1] ?? "")?.bits === 128
    : !host.includes(":") || /:\d*$/.test(host);
  if (!hostFits || /[ #\\^`{|}]|%(?!25|[89a-f][\da-f])/i.test(host)) return undefined;
  return { scheme, host, path, query };
}

/** The text with its percent escapes read, or `undefined` if one is broken. */
export function unescapeUrl(text: string): string | undefined {
  if (BAD_ESCAPE.test(text)) return undefined;
  return text.replace(/(?:%[\da-f]{2})+/gi, (run) =>
    new TextDecoder().decode(Uint8Array.from(run.slice(1).split("%"), (hex) => parseInt(hex, 16))),
  );
}
