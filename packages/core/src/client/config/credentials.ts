// Keeps the identity's credentials fresh. Tokens and certificates are rotated under a running operator.

import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFile } from "node:fs/promises";
import { createSecureContext } from "node:tls";
import { messageOf } from "../errors.ts";
import type { Headers } from "../transport/http.ts";
import { authProvider } from "./client-node.ts";
import { isAttended, type PluginLimits, runExecPlugin } from "./exec-plugin.ts";
import type { UserEntry } from "./kubeconfig.ts";
import { type Configuration, readPem } from "./load.ts";

// A credential is renewed this long before it expires, so that it does not expire on the way.
const EXPIRY_MARGIN = 10_000;

/** What proves an identity for now. */
export interface Credential {
  /** The headers of every request. */
  readonly headers: Headers;
  readonly authorization?: string;
  readonly cert?: string;
  readonly key?: string;
  /** When to load it again, in milliseconds since 1970. */
  readonly renewAt: number;
}

type KeyPair = Pick<Credential, "cert" | "key">;

/** What credentials need besides the configuration. */
export interface CredentialOptions extends PluginLimits {
  readonly userAgent: string;
  /** How often files are read again, in milliseconds. */
  readonly rereadInterval: number;
}

/** The credentials of one identity. One load runs at a time, and all who need it share it. */
export class Credentials {
  readonly #configuration: Configuration;
  readonly #options: CredentialOptions;
  readonly #headers: Headers;
  #provider: (() => Promise<string>) | undefined;
  #pair: KeyPair = {};
  #last: Credential | undefined;
  #loading: Promise<Credential> | undefined;

  constructor(configuration: Configuration, options: CredentialOptions) {
    this.#configuration = configuration;
    this.#options = options;
    this.#headers = { "user-agent": options.userAgent, ...impersonation(configuration.user) };
    for (const [name, value] of Object.entries(this.#headers)) {
      if (/\p{Cc}/u.test(String(value)))
        throw new TypeError(`The ${name} holds a control character. Remove it.`);
      // Node writes each character of a header as one byte, and the server reads UTF-8.
      this.#headers[name] = Array.isArray(value) ? value.map(asBytes) : asBytes(value);
    }
  }

  /** The credential in hand, unless it is time to `load` one. */
  get fresh(): Credential | undefined {
    return this.#last && Date.now() < this.#last.renewAt ? this.#last : undefined;
  }

  /** Whether a load may be a login, with a person at the terminal. */
  get mayWaitForUser(): boolean {
    return this.#configuration.user.exec !== undefined && isAttended(this.#options.terminal);
  }

  /** Reads the files again, or runs the plugin. */
  load(): Promise<Credential> {
    return (this.#loading ??= this.#read()
      .catch((error: unknown) => {
        // A file may be missing or empty for a moment while it is replaced. The server judges the old one.
        if (!this.#last || this.#configuration.user.exec) throw error;
        return { ...this.#last, renewAt: Date.now() + this.#options.rereadInterval };
      })
      .then((credential) => (this.#last = credential))
      .finally(() => (this.#loading = undefined)));
  }

  /** After a 401: whether there is now another credential to try. */
  async replace(rejected: Credential): Promise<boolean> {
    const next = this.#last && this.#last !== rejected ? this.#last : await this.load();
    return next.authorization !== rejected.authorization || next.cert !== rejected.cert;
  }

  async #read(): Promise<Credential> {
    const { user, route } = this.#configuration;
    // Like kubectl, we send no credential in the clear.
    if (route.server.protocol === "http:") return { headers: this.#headers, renewAt: Infinity };

    this.#pair = await readKeyPair(user).catch((error: unknown) => {
      // The two files are not replaced at the same moment.
      if (!this.#pair.cert) throw error;
      return this.#pair;
    });
    let { cert, key } = this.#pair;
    let authorization = await this.#authorization(user);
    let renewAt = Date.now() + this.#options.rereadInterval;
    if (user.exec && !authorization) {
      const issued = await runExecPlugin(user.exec, this.#configuration, this.#options);
      if (issued.token) authorization = `Bearer ${issued.token}`;
      if (issued.cert && issued.key) ({ cert, key } = issued);
      renewAt = issued.expires - Math.min(EXPIRY_MARGIN, (issued.expires - Date.now()) / 2);
    }
    if (authorization && /[^ -~]/.test(authorization)) {
      throw new Error(
        "the token holds a line break or another character that no token has. Get a new copy of it",
      );
    }
    const headers = authorization ? { ...this.#headers, authorization } : this.#headers;
    return { headers, authorization, cert, key, renewAt };
  }

  async #authorization(user: UserEntry): Promise<string | undefined> {
    if (user.tokenFile) {
      try {
        const token = (await readFile(user.tokenFile, "utf8")).trim();
        if (!token) throw new Error(`${user.tokenFile} is empty`);
        return `Bearer ${token}`;
      } catch (error) {
        if (!user.token)
          throw new Error(`the token file cannot be read (${messageOf(error)})`, { cause: error });
      }
    }
    if (user.token) return `Bearer ${user.token.trim()}`;
    if (user.username)
      return `Basic ${Buffer.from(`${user.username}:${user.password ?? ""}`).toString("base64")}`;
    return user["auth-provider"] && (this.#provider ??= authProvider(user["auth-provider"]))();
  }
}

async function readKeyPair(user: UserEntry): Promise<KeyPair> {
  const cert = await readPem(
    user["client-certificate-data"],
    user["client-certificate"],
    "client certificate",
  );
  const key = await readPem(user["client-key-data"], user["client-key"], "client key");
  if (!cert !== !key) throw new Error("the kubeconfig's user needs both a client certificate and its key");
  if (!cert || !key) return {};
  try {
    // The first finds a damaged chain, and misses a key of another type than the certificate's.
    createSecureContext({ cert, key });
    if (!new X509Certificate(cert).checkPrivateKey(createPrivateKey(key)))
      throw new Error("key type mismatch");
  } catch (error) {
    const problem = `the client certificate and its key cannot be used (${messageOf(error)})`;
    throw new Error(`${problem}. Check that both are whole, and that they belong together`, { cause: error });
  }
  return { cert, key };
}

/** A credential that acts as another user. No group that the kubeconfig impersonates comes along. */
export function impersonating(credential: Credential, user: string): Credential {
  const kept = Object.entries(credential.headers).filter(([name]) => !name.startsWith("impersonate-"));
  return { ...credential, headers: { ...Object.fromEntries(kept), ...impersonation({ as: user }) } };
}

function impersonation(user: UserEntry): Headers {
  const headers: Headers = {};
  if (user.as) headers["impersonate-user"] = user.as;
  if (user["as-uid"]) headers["impersonate-uid"] = user["as-uid"];
  if (user["as-groups"]?.length) headers["impersonate-group"] = user["as-groups"];
  for (const [key, values] of Object.entries(user["as-user-extra"] ?? {})) {
    // A header's name has no case and few signs, so the server takes the key percent-encoded.
    const escaped = [...Buffer.from(key)].map((byte) => {
      const character = String.fromCharCode(byte);
      return /[a-z0-9._-]/.test(character) ? character : `%${byte.toString(16).padStart(2, "0")}`;
    });
    headers[`impersonate-extra-${escaped.join("")}`] = values;
  }
  return headers;
}

function asBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}
