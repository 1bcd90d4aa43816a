// The real browser of the tests and benchmarks. A test file that uses it is named *.browser.test.ts, by which
// `npm test` knows to install it first, or to skip the file.
import type { Browser } from "playwright-core";
import { findOnPath, installWithApt, isProgram } from "./programs.ts";

// The same engine with no browser around it. The whole browser draws its toolbar and popups for each profile.
const SHELL = "chromium-headless-shell";

const NAMES = [SHELL, "chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

const explain = (reason: string) =>
  `Found no chromium on PATH, and ${reason}. Install it, or set TRIMTAB_CHROMIUM to its path.`;

/** The path of `TRIMTAB_CHROMIUM`, or of a chromium on PATH. Failing both, root gets Debian's package. */
export async function ensureChromium(): Promise<string> {
  const chosen = process.env.TRIMTAB_CHROMIUM;
  if (chosen && !isProgram(chosen)) throw new Error(`TRIMTAB_CHROMIUM is ${chosen}, which is no program.`);
  const find = () => findOnPath(NAMES);
  return chosen || (find() ?? installWithApt(SHELL, find, explain));
}

/** Starts a headless chromium that can reach only 127.0.0.1. */
export async function launchChromium(): Promise<Browser> {
  const executablePath = await ensureChromium();
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath, args: FLAGS });
}
