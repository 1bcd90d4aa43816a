// Which proxy leads to a server. The rules are those of Go, so that we go where kubectl goes.

import { BlockList, isIP } from "node:net";

/** A URL's host as a socket wants it: an IPv6 address has no brackets. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

/** A URL's port, or its scheme's. */
export function portOf(url: URL): number {
  return Number(url.port) || (url.protocol === "https:" ? 443 : url.protocol === "http:" ? 80 : 1080);
}

/** The cluster's `proxy-url`, else what `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` say. */
export function chooseProxy(
  server: URL,
  proxyUrl: string | undefined,
  env: NodeJS.ProcessEnv,
): URL | undefined {
  if (proxyUrl) return parseProxy(proxyUrl, "The kubeconfig's proxy-url");
  const variable = server.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const address = env[variable] || env[variable.toLowerCase()];
  if (!address) return undefined;
  const exceptions = `localhost,127.0.0.0/8,::1,${env.NO_PROXY || env.no_proxy || ""}`
    .toLowerCase()
    .split(",");
  return exceptions.some((entry) => excepts(entry.trim(), server))
    ? undefined
    : parseProxy(address, variable);
}

function parseProxy(address: string, origin: string): URL {
  const url = URL.parse(address.includes("://") ? address : `http://${address}`);
  if (url?.hostname && ["http:", "https:", "socks5:", "socks5h:"].includes(url.protocol)) return url;
  // The address is not quoted, since it may hold a password.
  throw new Error(`${origin} is not a proxy's URL. Write it as http://, https:// or socks5://HOST:PORT.`);
}

function excepts(entry: string, server: URL): boolean {
  if (entry === "*") return true;
  const host = hostOf(server);
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return inSubnet(host, network, Number(bits));

  const [, name = entry, port] = isIP(entry) ? [] : (/^\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? []);
  if (!name || (port && Number(port) !== portOf(server))) return false;
  if (isIP(name)) return inSubnet(host, name, isIP(name) === 4 ? 32 : 128);
  const domain = name.replace(/^\*/, "");
  return domain.startsWith(".") ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function inSubnet(host: string, network: string, bits: number): boolean {
  const version = isIP(network);
  if (!version || version !== isIP(host) || bits > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const subnet = new BlockList();
  subnet.addSubnet(network, bits, family);
  return subnet.check(host, family);
}
