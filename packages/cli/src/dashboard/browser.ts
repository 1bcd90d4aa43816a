// Every user of a machine can read every command line. So the browser is given a private file that leads to the
// address, and not the address with its token.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: "open", win32: "explorer.exe" };

const DELETE_LATER = `const [, folder, delay] = process.argv;
setTimeout(() => require("node:fs").rmSync(folder, { recursive: true, force: true }), Number(delay));`;

/** Whether there is a screen to open a browser on. Over SSH, xdg-open would start one for text. */
export function canOpenBrowser(env = process.env): boolean {
  return process.platform in OPENERS || Boolean(env.BROWSER || env.DISPLAY || env.WAYLAND_DISPLAY);
}

/** Starts `BROWSER`, or the system's own, on an address. The file that it gets is deleted after `lifetime` ms. */
export async function openBrowser(address: string, env = process.env, lifetime = 30_000): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "trimtab-open-"));
  // The command ends long before a browser has started.
  await leaveRunning(process.execPath, ["--eval", DELETE_LATER, folder, String(lifetime)], {});
  const file = join(folder, "dashboard.html");
  const target = address.replace(/[&"<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const page = `<!doctype html><title>Trimtab</title><meta http-equiv="refresh" content="0;url=${target}">\n`;
  await writeFile(file, page, { mode: 0o600 });
  const opener = env.BROWSER || (OPENERS[process.platform] ?? "xdg-open");
  await leaveRunning(opener, [file], { ...env, TRIMTAB_TOKEN: undefined });
}

async function leaveRunning(command: string, args: string[], env: NodeJS.ProcessEnv): Promise<void> {
  const child = spawn(command, args, { env, detached: true, stdio: "ignore" });
  await once(child, "spawn");
  child.unref();
}
