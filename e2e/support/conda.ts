// Programs that only the tests need, installed from conda-forge into Trimtab's cache.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { findOnPath, ProgramUnavailableError } from "./programs.ts";

/** The prefix that holds these packages, such as `["prometheus=3"]`. */
export async function ensureCondaPrefix(name: string, packages: readonly string[]): Promise<string> {
  const { TRIMTAB_CACHE_DIR, XDG_CACHE_HOME } = process.env;
  const cache = resolve(TRIMTAB_CACHE_DIR || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "trimtab"));
  const target = join(cache, `${name}-${process.platform}-${process.arch}`);
  if (existsSync(target)) return target;

  const command = `micromamba create -y -p '${target}' -c conda-forge ${packages.join(" ")}`;
  const conda = findOnPath(["micromamba", "mamba", "conda"]);
  if (!conda) {
    throw new ProgramUnavailableError(`${name} is not installed, and no micromamba is on PATH.`, command);
  }
  console.error(`Installing ${packages.join(" ")} into ${target}…`);
  mkdirSync(cache, { recursive: true });
  // Installed aside and renamed, so that no one sees half an install.
  const aside = mkdtempSync(join(cache, "installing-"));
  const prefix = join(aside, "prefix");
  try {
    await promisify(execFile)(
      conda,
      ["create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", ...packages],
      {
        env: { ...process.env, CONDA_PKGS_DIRS: join(aside, "packages"), CONDA_REGISTER_ENVS: "false" },
        timeout: 600_000,
      },
    );
    renameSync(prefix, target);
  } catch (error) {
    const reason = `The install of ${name} failed: ${(error as Error).message.trim()}`;
    if (!existsSync(target)) throw new ProgramUnavailableError(reason, command);
  } finally {
    rmSync(aside, { recursive: true, force: true });
  }
  return target;
}
