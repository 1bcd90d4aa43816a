import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, expect, test } from "vitest";
import { serve } from "../../test/serve.ts";

const root = mkdtempSync(join(tmpdir(), "trimtab-files-"));
const dashboard = join(root, "site");
const script = "console.log(1);".repeat(100);
mkdirSync(dashboard);
writeFileSync(join(dashboard, "index.html"), "the page");
writeFileSync(join(dashboard, "app.js"), script);
writeFileSync(join(dashboard, ".hidden.txt"), "private");
writeFileSync(join(root, "site-private.txt"), "private");
symlinkSync(join(root, "site-private.txt"), join(dashboard, "link.txt"));
afterAll(() => rmSync(root, { recursive: true }));

async function get({ url }, path, options = {}) {
  const [response] = await once(request(url, { path, ...options }).end(), "response");
  const body = Buffer.concat(await response.toArray());
  return { status: response.statusCode, headers: response.headers, body, text: String(body) };
}

test("a file is compressed if that is accepted, under a strict policy, and not sent twice", async () => {
  const server = await serve({ dashboard });
  const { headers, body } = await get(server, "/app.js?v=1", { headers: { "accept-encoding": "br, gzip" } });
  expect(String(gunzipSync(body))).toBe(script);
  expect(headers["content-type"]).toContain("text/javascript");
  expect(headers["content-security-policy"]).toContain("default-src 'none'; script-src 'self';");
  expect((await get(server, "/app.js", { headers: { "accept-encoding": "gzip;q=0" } })).text).toBe(script);
  expect((await get(server, "/app.js", { headers: { "if-none-match": headers.etag } })).status).toBe(304);
});

test("only the root gives the page", async () => {
  const server = await serve({ dashboard });
  expect((await get(server, "/?from=mail")).text).toBe("the page");
  expect((await get(server, "/runs", { headers: { accept: "text/html" } })).status).toBe(404);
  expect((await get(server, "/missing.js")).status).toBe(404);
  expect((await get(server, "/%zz")).status).toBe(400);
  expect((await get(server, "/", { method: "POST" })).status).toBe(405);
});

test.for([
  "/../site-private.txt",
  "/%2e%2e%2fsite-private.txt",
  "/..%5csite-private.txt",
  "/link.txt",
  "/.hidden.txt",
  "/app.js%00.txt",
])("%s is not served", async (path) => {
  expect((await get(await serve({ dashboard }), path)).status).toBe(404);
});

test("with no dashboard, it says what it is", async () => {
  expect((await get(await serve({ dashboard: join(root, "absent") }), "/")).text).toContain("no dashboard");
});
