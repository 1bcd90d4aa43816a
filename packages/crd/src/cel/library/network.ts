// URLs, IP addresses and CIDRs.
import { parseAddress, parsePrefix, parseUrl, printAddress, unescapeUrl } from "../../grammar/index.ts";
import type { Address, Prefix } from "../../grammar/index.ts";
import { box, fail, utf8, type Box, type Key, type Value } from "../value.ts";
import type { Overloads } from "./overloads.ts";

type Url = Box<"url">;
type Ip = Box<"ip">;
type Cidr = Box<"cidr">;

/** Kubernetes refuses IPv4 addresses that are written as IPv6. */
const unmapped = <T extends Address>(address: T | undefined) =>
  address?.bits === 128 && address.value >> 32n === 0xffffn ? undefined : address;
const ipOf = (text: string) =>
  unmapped(parseAddress(text)) ?? fail(`${JSON.stringify(text)} is not an IP address`);
const cidrOf = (text: string) => unmapped(parsePrefix(text)) ?? fail(`${JSON.stringify(text)} is not a CIDR`);

const masked = (value: bigint, { bits, length }: Prefix) =>
  (value >> BigInt(bits - length)) << BigInt(bits - length);
const holds = (prefix: Prefix, { bits, value }: Address) =>
  prefix.bits === bits && masked(value, prefix) === masked(prefix.value, prefix);
const covers = (outer: Prefix, inner: Prefix) => outer.length <= inner.length && holds(outer, inner);
const within =
  (...ranges: string[]) =>
  ({ value }: Ip) =>
    ranges.some((range) => holds(cidrOf(range), value));

const UNSPECIFIED = ["0.0.0.0/32", "::/128"];
const LOOPBACK = ["127.0.0.0/8", "::1/128"];
const LINK_LOCAL = ["169.254.0.0/16", "fe80::/10"];
const isSpecial = within(
  ...UNSPECIFIED,
  ...LOOPBACK,
  ...LINK_LOCAL,
  "224.0.0.0/4",
  "ff00::/8",
  "255.255.255.255/32",
);

/** Kubernetes checks the text as a request's URI, then reads it as any URL, where `#` and `//` mean more. */
function urlOf(text: string): Url {
  const lacksScheme = /^\/\/(?!\/)/.test(text);
  const url = parseUrl(text) && parseUrl((lacksScheme ? "any:" : "") + text.replace(/#.*/s, ""));
  if (!url) fail(`${JSON.stringify(text)} is not a URL`);
  return box("url", {
    ...url,
    scheme: lacksScheme ? "" : url.scheme,
    host: unescapeUrl(url.host) ?? url.host,
  });
}

function escapedPath({ value: { path } }: Url): string {
  if (/^[-\w.~!$&'()*+,;=:@[\]%/]*$/.test(path)) return path;
  return (unescapeUrl(path) ?? path).replace(/[^-\w.~$&+,/:;=@]+/g, (run) =>
    [...utf8(run)].map((byte) => `%${byte.toString(16).toUpperCase().padStart(2, "0")}`).join(""),
  );
}

function queryOf({ value: { query } }: Url): Value {
  const values = new Map<Key, string[]>();
  for (const pair of query.replaceAll("+", " ").split("&")) {
    const [name = "", ...rest] = pair.split("=");
    const [key, value] = [unescapeUrl(name), unescapeUrl(rest.join("="))];
    if (!pair || pair.includes(";") || key === undefined || value === undefined) continue;
    if (!values.has(key)) values.set(key, []);
    values.get(key)?.push(value);
  }
  return values;
}

/** Kubernetes' `url`, `ip` and `cidr` libraries. */
export const NETWORK: Overloads = {
  "isURL(string)": (text: string) => parseUrl(text) !== undefined,
  "url(string)": urlOf,
  ".getScheme(url)": ({ value }: Url) => value.scheme,
  ".getHost(url)": ({ value }: Url) => value.host,
  ".getHostname(url)": ({ value }: Url) => value.host.replace(/:\d*$/, "").replace(/^\[(.*)\]$/, "$1"),
  ".getPort(url)": ({ value }: Url) => /:(\d*)$/.exec(value.host)?.[1] ?? "",
  ".getEscapedPath(url)": escapedPath,
  ".getQuery(url)": queryOf,

  "isIP(string)": (text: string) => unmapped(parseAddress(text)) !== undefined,
  "ip(string)": (text: string) => box("ip", ipOf(text)),
  "ip.isCanonical(string)": (text: string) => printAddress(ipOf(text)) === text,
  "string(ip)": ({ value }: Ip) => printAddress(value),
  ".family(ip)": ({ value }: Ip) => (value.bits === 32 ? 4n : 6n),
  ".isUnspecified(ip)": within(...UNSPECIFIED),
  ".isLoopback(ip)": within(...LOOPBACK),
  ".isLinkLocalUnicast(ip)": within(...LINK_LOCAL),
  ".isLinkLocalMulticast(ip)": (ip: Ip) =>
    within("224.0.0.0/24")(ip) || ((ip.value.value >> 112n) & 0xff0fn) === 0xff02n,
  ".isGlobalUnicast(ip)": (ip: Ip) => !isSpecial(ip),

  "isCIDR(string)": (text: string) => unmapped(parsePrefix(text)) !== undefined,
  "cidr(string)": (text: string) => box("cidr", cidrOf(text)),
  "string(cidr)": ({ value }: Cidr) => `${printAddress(value)}/${value.length}`,
  ".containsIP(cidr,ip)": (cidr: Cidr, ip: Ip) => holds(cidr.value, ip.value),
  ".containsIP(cidr,string)": (cidr: Cidr, text: string) => holds(cidr.value, ipOf(text)),
  ".containsCIDR(cidr,cidr)": (cidr: Cidr, inner: Cidr) => covers(cidr.value, inner.value),
  ".containsCIDR(cidr,string)": (cidr: Cidr, text: string) => covers(cidr.value, cidrOf(text)),
  ".ip(cidr)": ({ value: { bits, value } }: Cidr) => box("ip", { bits, value }),
  ".masked(cidr)": ({ value }: Cidr) => box("cidr", { ...value, value: masked(value.value, value) }),
  ".prefixLength(cidr)": ({ value }: Cidr) => BigInt(value.length),
};
