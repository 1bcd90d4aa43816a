import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { dashboardAddress, runView } from "@trimtab/protocol/links";
import { expect, onTestFinished, test } from "vitest";
import { openBrowser } from "./browser.ts";

test("an address keeps a proxy's path, and encodes the token and the view", () => {
  expect(dashboardAddress({ url: "https://example.com/web?a#b", token: "a&b +" }, runView("1/?"))).toBe(
    "https://example.com/web/#token=a%26b+%2B&view=runs%2F1%252F%253F",
  );
});

test("the browser gets the token from a private file, which then goes", { timeout: 120_000 }, async () => {
  const folder = mkdtempSync(join(tmpdir(), "trimtab-browser-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [BROWSER, given] = [join(folder, "browser"), join(folder, "given")];
  const script = `#!/bin/sh\ncd "${folder}"; cp -p "$1" page; env >env; printf %s "$*" >new; mv new given\n`;
  writeFileSync(BROWSER, script, { mode: 0o700 });
  // The process that deletes the file starts only once the browser has read it, however slow that one is.
  const { execPath } = process;
  const late = `#!/bin/sh\nwhile [ -e "${BROWSER}" ] && [ ! -e "${given}" ]; do sleep 0.1; done\nexec "${execPath}" "$@"\n`;
  process.execPath = join(folder, "node");
  onTestFinished(() => void (process.execPath = execPath));
  writeFileSync(process.execPath, late, { mode: 0o700 });

  const env = { PATH: process.env.PATH, BROWSER, TRIMTAB_TOKEN: "s3cret" };
  const opened = performance.now();
  await openBrowser("http://127.0.0.1:1/#token=s3cret&view=runs", env, 3000);
  await expect.poll(() => existsSync(given), { timeout: 50_000 }).toBe(true);

  const file = readFileSync(given, "utf8");
  expect(file + readFileSync(join(folder, "env"), "utf8")).not.toContain("s3cret");
  expect(readFileSync(join(folder, "page"), "utf8")).toContain('/#token=s3cret&#38;view=runs"');
  expect(statSync(join(folder, "page")).mode & 0o777).toBe(0o600);
  await expect.poll(() => existsSync(dirname(file)), { timeout: 50_000 }).toBe(false);
  expect(performance.now() - opened).toBeGreaterThanOrEqual(3000);
});
