// A test file that uses Prometheus is named *.prometheus.test.ts.
import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { ensureCondaPrefix } from "./conda.ts";
import { findOnPath, ProgramUnavailableError } from "./programs.ts";

/** The paths of both programs, from PATH or else from Trimtab's cache. */
export async function ensurePrometheus(): Promise<{ prometheus: string; promtool: string }> {
  const [prometheus, promtool] = [findOnPath(["prometheus"]), findOnPath(["promtool"])];
  if (prometheus && promtool) return { prometheus, promtool };
  const bin = join(await ensureCondaPrefix("prometheus", ["prometheus"]), "bin");
  if (!promtool && !existsSync(join(bin, "promtool"))) await unpackPromtool(bin);
  return { prometheus: join(bin, "prometheus"), promtool: promtool ?? join(bin, "promtool") };
}

// conda-forge's package lacks it. Debian's is only unpacked, since installing it would start a service.
async function unpackPromtool(bin: string): Promise<void> {
  const cwd = mkdtempSync(join(bin, "unpacking-"));
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(program, args, { cwd, timeout: 600_000 });
  // Later releases of Debian have a package of its own for it.
  const download = () =>
    run("apt-get", "download", "promtool").catch(() => run("apt-get", "download", "prometheus"));
  try {
    await download().catch(() =>
      run("apt-get", "-qq", "update")
        .catch(() => undefined)
        .then(download),
    );
    await run("dpkg-deb", "--extract", readdirSync(cwd)[0] ?? "", ".");
    renameSync(join(cwd, "usr/bin/promtool"), join(bin, "promtool"));
  } catch (error) {
    const reason = `Found no promtool on PATH, and could not get Debian's: ${(error as Error).message.trim()}`;
    throw new ProgramUnavailableError(reason, "sudo apt-get install prometheus");
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
