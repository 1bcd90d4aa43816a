import { mkdir, rename } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { anySignal } from "@trimtab/core/time";
import { completion, Scratch } from "../process/scratch.ts";
import { downloadEnvtest } from "./envtest.ts";
import { type Binaries, findProgram, locateBinaries, pathFolders } from "./locate.ts";
import { DEFAULT_VERSION, wantedVersion, withoutOtherVersions } from "./version.ts";

const INSTALL_TIMEOUT = 600_000;

/** Options of {@link ensureBinaries}. */
export interface BinariesOptions {
  /** Read in place of `process.env`: PATH, KUBEBUILDER_ASSETS, and the variables that begin with TRIMTAB_. */
  readonly env?: NodeJS.ProcessEnv;
  /** Gets one-line notices, such as that an install has begun. By default they go to stderr. */
  readonly log?: (line: string) => void;
  readonly signal?: AbortSignal;
}

/** The control plane's programs are missing, and could not be installed on this machine. */
export class BinariesUnavailableError extends Error {
  override readonly name = "BinariesUnavailableError";
  /** A shell command that installs them where they will be found. */
  readonly installCommand: string;

  constructor(reasons: readonly string[], installCommand: string) {
    super(
      [
        "etcd, kube-apiserver and kubectl were not found, and could not be installed.",
        ...reasons,
        `Set KUBEBUILDER_ASSETS to a folder that has them, or run: ${installCommand}`,
      ].join("\n"),
    );
    this.installCommand = installCommand;
  }
}

/**
 * Finds the control plane's programs in KUBEBUILDER_ASSETS, on PATH or in Trimtab's cache. Failing that, it
 * installs them into the cache, from conda-forge or else from the envtest release. With
 * TRIMTAB_KUBERNETES_VERSION, only programs of that version count.
 */
export async function ensureBinaries(options: BinariesOptions = {}): Promise<Binaries> {
  const { env = process.env, log = console.error } = options;
  const wanted = wantedVersion(env);
  const version = wanted ?? DEFAULT_VERSION;
  const packages = [`kubernetes-server=${version}`, `kubernetes-client=${version}`, "etcd"];
  const given = await Promise.all(
    [env.KUBEBUILDER_ASSETS ? [env.KUBEBUILDER_ASSETS] : [], pathFolders(env)].map(async (folders) =>
      wanted ? withoutOtherVersions(folders, wanted, log) : folders,
    ),
  );
  const cache = resolve(
    env.TRIMTAB_CACHE_DIR || join(env.XDG_CACHE_HOME || join(env.HOME || homedir(), ".cache"), "trimtab"),
  );
  const prefixOf = (source: string) =>
    join(cache, `${source}-${version}-${process.platform}-${process.arch}`);
  const locate = () =>
    locateBinaries([...given, [join(prefixOf("conda"), "bin")], [join(prefixOf("envtest"), "bin")]]);
  const found = locate();
  if (found) return found;

  const quotedPrefix = `'${prefixOf("conda").replaceAll("'", `'\\''`)}'`;
  const command = `micromamba create -y -p ${quotedPrefix} -c conda-forge ${packages.join(" ")}`;
  if (process.platform === "win32") {
    throw new BinariesUnavailableError(["The local control plane needs Linux or macOS. Use WSL."], command);
  }

  const conda = ["micromamba", "mamba", "conda"]
    .map((name) => findProgram(name, pathFolders(env)))
    .find(Boolean);
  const reasons = conda ? [] : ["None of micromamba, mamba and conda is on PATH."];
  for (const source of conda ? ["conda", "envtest"] : ["envtest"]) {
    const signal = anySignal([
      AbortSignal.timeout(INSTALL_TIMEOUT),
      ...(options.signal ? [options.signal] : []),
    ]);
    log(`Installing Kubernetes ${version} and etcd into ${prefixOf(source)}. This happens once.`);
    try {
      await installAtomically(cache, prefixOf(source), (scratch, prefix) =>
        conda && source === "conda"
          ? installFromConda(conda, packages, scratch, prefix, env, signal)
          : downloadEnvtest(version, scratch, prefix, env, signal),
      );
      const installed = locate();
      if (installed) return installed;
      reasons.push(`${prefixOf(source)} is incomplete. Delete it and try again.`);
    } catch (error) {
      options.signal?.throwIfAborted();
      reasons.push(error instanceof Error ? error.message : String(error));
    }
  }
  throw new BinariesUnavailableError(reasons, command);
}

// Each process installs aside and renames, so no one sees half an install and no lock can go stale.
async function installAtomically(
  cache: string,
  target: string,
  install: (scratch: Scratch, prefix: string) => Promise<void>,
): Promise<void> {
  await mkdir(cache, { recursive: true });
  await using scratch = new Scratch(cache, "installing-");
  const prefix = join(scratch.folder, "prefix");
  await install(scratch, prefix);
  if (!locateBinaries([[join(prefix, "bin")]])) {
    throw new Error(`What was fetched for ${basename(target)} lacks etcd, kube-apiserver or kubectl.`);
  }
  await rename(prefix, target).catch((error: NodeJS.ErrnoException) => {
    const anotherWasFirst = error.code === "ENOTEMPTY" || error.code === "EEXIST";
    if (!anotherWasFirst) throw error;
  });
}

function installFromConda(
  conda: string,
  packages: readonly string[],
  scratch: Scratch,
  prefix: string,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<void> {
  const args = ["create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", ...packages];
  // A package cache of its own, since concurrent installs can corrupt a shared one.
  const isolated = {
    ...env,
    CONDA_PKGS_DIRS: join(scratch.folder, "packages"),
    CONDA_REGISTER_ENVS: "false",
  };
  return completion(scratch.spawn(conda, args, isolated), basename(conda), signal);
}
