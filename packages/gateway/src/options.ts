/** The options of `gateway()`. */
export interface GatewayOptions {
  /** 7420 by default. With 0 the system picks a free one, which local clients still find. */
  readonly port?: number | undefined;
  /** The address to listen on: `127.0.0.1` by default, which `kubectl port-forward` reaches. */
  readonly host?: string | undefined;
  /** What every client must show. Without it a random one is kept across restarts, where only this user can read it. */
  readonly token?: string | undefined;
  /** Lets clients reconcile, pause and resume objects. Off by default. */
  readonly actions?: boolean | undefined;
  /** Host names by which the gateway may be reached, besides `localhost` and its own address. */
  readonly allowedHosts?: readonly string[] | undefined;
  /** The memory for history: 32 MiB by default, and at least 64 KiB. */
  readonly historyBytes?: number | undefined;
}

const RULES: Record<keyof GatewayOptions, [expected: string, holds: (value: unknown) => boolean]> = {
  port: ["a whole number from 0 to 65535", (value) => isWhole(value, 0, 65_535)],
  host: ['an address, such as "127.0.0.1"', (value) => typeof value === "string" && value !== ""],
  token: [
    "text of 1 to 512 characters, or left out for a random one",
    (value) => typeof value === "string" && value !== "" && value.length <= 512,
  ],
  actions: ["true or false", (value) => typeof value === "boolean"],
  allowedHosts: [
    'a list of host names with no scheme, port or wildcard, such as ["operator.example.com"]',
    (value) =>
      Array.isArray(value) &&
      value.every((host) => typeof host === "string" && /^([\w.-]+|\[[\da-f:]+\])$/i.test(host)),
  ],
  historyBytes: ["a whole number from 65536", (value) => isWhole(value, 65_536, Infinity)],
};

/** Throws for an option that is unknown or wrong. The message never shows a value, which may be the token. */
export function checkOptions(options: GatewayOptions): void {
  if (typeof options !== "object" || options === null) {
    throw new TypeError("gateway() takes an object of options, such as { port: 7420 }.");
  }
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(RULES, name)) {
      throw new TypeError(`gateway() has no option "${name}". It has: ${Object.keys(RULES).join(", ")}.`);
    }
    const [expected, holds] = RULES[name as keyof GatewayOptions];
    if (value !== undefined && !holds(value))
      throw new TypeError(`The gateway's ${name} must be ${expected}.`);
  }
}

function isWhole(value: unknown, least: number, most: number): boolean {
  return typeof value === "number" && Number.isInteger(value) && value >= least && value <= most;
}
