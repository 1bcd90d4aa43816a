// The real browser of the tests and benchmarks. A test file that uses it is named *.browser.test.ts, by which
// `npm test` knows to install it first, or to skip the file.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Browser } from "playwright-core";
import { findOnPath, isProgram, ProgramUnavailableError } from "./programs.ts";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const INSTALL = ["install", "--yes", "--no-install-recommends", "chromium"];

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

const unavailable = (reason: string) =>
  new ProgramUnavailableError(
    `Found no chromium on PATH, and ${reason}. Install it, or set TRIMTAB_CHROMIUM to its path.`,
    `sudo apt-get ${INSTALL.join(" ")}`,
  );

/** The path of `TRIMTAB_CHROMIUM`, or of a chromium on PATH. Failing both, root gets Debian's package. */
export async function ensureChromium(): Promise<string> {
  const chosen = process.env.TRIMTAB_CHROMIUM;
  if (chosen && !isProgram(chosen)) throw new Error(`TRIMTAB_CHROMIUM is ${chosen}, which is no program.`);
  const found = chosen || findOnPath(NAMES);
  if (found) return found;

  const apt = findOnPath(["apt-get"]);
  if (!apt) throw unavailable("there is no apt-get to install it with");
  if (process.getuid?.() !== 0) throw unavailable("only root can install it");
  console.error("Installing chromium with apt-get…");
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  const runApt = (args: string[]) =>
    promisify(execFile)(apt, ["-qq", "-o", "DPkg::Lock::Timeout=120", ...args], { env, timeout: 600_000 });
  // One source that is out of reach fails the update, and need not fail the install.
  await runApt(["update"]).catch(() => {});
  await runApt(INSTALL).catch((error: Error) => {
    throw unavailable(`its install failed (${error.message.trim()})`);
  });
  const installed = findOnPath(NAMES);
  if (!installed) throw unavailable("apt-get put none there");
  return installed;
}

/** Starts a headless chromium that can reach only 127.0.0.1. */
export async function launchChromium(): Promise<Browser> {
  const executablePath = await ensureChromium();
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath, args: FLAGS });
}
