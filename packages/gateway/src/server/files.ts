// The dashboard's files. They hold nothing of the operator's, so they need no token.
import { readFile, realpath, stat } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createRequire } from "node:module";
import { extname, join, sep } from "node:path";
import { promisify } from "node:util";
import { gunzipSync, gzip } from "node:zlib";

/** What every answer carries. */
export const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; " +
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cross-origin-resource-policy": "same-origin",
  "cross-origin-opener-policy": "same-origin",
};

const TYPES: Readonly<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".json": "application/json",
  ".md": "text/plain; charset=utf-8",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".ico": "image/x-icon",
  ".woff2": "font/woff2",
};

const NO_DASHBOARD =
  "This is a Trimtab gateway, and it has no dashboard to serve: the trimtab package is not installed beside it. " +
  "Watch its operator with `trimtab logs` or `trimtab why KIND/NAME`.";

/** Answers with one line of text. */
export function sendText(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { ...HEADERS, "content-type": "text/plain; charset=utf-8" }).end(`${text}\n`);
}

/** Files by their paths, each gzipped and in base64. */
type Embedded = Readonly<Record<string, string>>;

// `trimtab build` defines it, as JSON.
declare const TRIMTAB_DASHBOARD: string | undefined;

/** The dashboard that `trimtab build` embedded, or its folder in the installed package. Other bundles have none. */
export function packagedDashboard(): Embedded | string | undefined {
  if (typeof TRIMTAB_DASHBOARD === "string") return JSON.parse(TRIMTAB_DASHBOARD) as Embedded;
  try {
    return join(createRequire(import.meta.url).resolve("trimtab/package.json"), "../dist/dashboard");
  } catch {
    return undefined;
  }
}

/** Serves the files of a folder, or embedded ones. */
export class Files {
  readonly #source: Embedded | string | undefined;
  readonly #cache = new Map<string, { etag: string; plain: Buffer; gzipped: Buffer }>();

  constructor(source: Embedded | string | undefined) {
    this.#source = source;
  }

  async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.method !== "GET" && request.method !== "HEAD") {
      return sendText(
        response.setHeader("allow", "GET, HEAD"),
        405,
        "The gateway answers only GET and HEAD.",
      );
    }
    const path = decodePath(request.url ?? "/");
    if (path === undefined) return sendText(response, 400, "The path is malformed.");
    const file = await this.#find(path === "/" ? "index.html" : path);
    if (!file && path === "/") return sendText(response, 200, NO_DASHBOARD);
    if (!file) return sendText(response, 404, "There is no such file.");

    const { etag, plain, gzipped } = await this.#load(file.path, file.etag);
    const headers = { ...HEADERS, etag, "cache-control": "no-cache", vary: "accept-encoding" };
    if (request.headers["if-none-match"] === etag) return void response.writeHead(304, headers).end();
    const accepted = /\bgzip\b(?!;\s*q=0(\.0*)?\s*(,|$))/.test(request.headers["accept-encoding"] ?? "");
    const body = accepted && gzipped.length < plain.length ? gzipped : plain;
    response.writeHead(200, {
      ...headers,
      "content-type": TYPES[extname(file.path)] ?? "application/octet-stream",
      "content-length": body.length,
      ...(body === gzipped && { "content-encoding": "gzip" }),
    });
    response.end(body);
  }

  /** A file that is inside the folder once links are followed, and is not hidden. */
  async #find(name: string) {
    if (this.#source === undefined || /(^|[/\\])\./.test(name)) return undefined;
    if (typeof this.#source === "object") return this.#unpack(this.#source, name.replace(/^\//, ""));
    try {
      const folder = await realpath(this.#source);
      const path = await realpath(join(folder, name));
      const stats = await stat(path);
      if (!path.startsWith(folder + sep) || !stats.isFile()) return undefined;
      return { path, etag: `W/"${stats.size}-${stats.mtimeMs}"` };
    } catch {
      return undefined;
    }
  }

  #unpack(files: Embedded, path: string) {
    if (Object.hasOwn(files, path) && !this.#cache.has(path)) {
      const gzipped = Buffer.from(files[path] ?? "", "base64");
      // A gzip file ends with the checksum and the size of its content.
      const etag = `W/"${gzipped.subarray(-8).toString("hex")}"`;
      this.#cache.set(path, { etag, plain: gunzipSync(gzipped), gzipped });
    }
    const cached = this.#cache.get(path);
    return cached && { path, etag: cached.etag };
  }

  async #load(path: string, etag: string) {
    let cached = this.#cache.get(path);
    if (cached?.etag !== etag) {
      const plain = await readFile(path);
      cached = { etag, plain, gzipped: await promisify(gzip)(plain) };
      this.#cache.set(path, cached);
    }
    return cached;
  }
}

function decodePath(url: string): string | undefined {
  try {
    return decodeURIComponent(url.replace(/\?.*/s, ""));
  } catch {
    return undefined;
  }
}
