import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { parse } from "yaml";
import { completion, type Scratch } from "../process/scratch.ts";

const INDEX = "https://raw.githubusercontent.com/kubernetes-sigs/controller-tools/HEAD/envtest-releases.yaml";
const PINNED = "v1.34.1";
const ARCHIVE_LIMIT = 1024 ** 3;

interface Index {
  releases?: Record<string, Record<string, { hash?: unknown; selfLink?: unknown } | undefined> | undefined>;
}

/** Downloads the envtest release into `prefix/bin`. Nothing is unpacked before its SHA-512 matches the index. */
export async function downloadEnvtest(
  version: string,
  scratch: Scratch,
  prefix: string,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<void> {
  const indexUrl = env.TRIMTAB_ENVTEST_INDEX || INDEX;
  const index = parse(await (await get(indexUrl, signal)).text()) as Index | null;
  const release = releaseOf(version, index);
  const name = `envtest-${release}-${process.platform}-${goArchitecture()}.tar.gz`;
  const { hash, selfLink } = index?.releases?.[release]?.[name] ?? {};
  if (typeof hash !== "string" || typeof selfLink !== "string") {
    throw new Error(`The envtest index lists no ${name} under ${release}.`);
  }

  const archive = join(scratch.folder, name);
  const digest = createHash("sha512");
  const { body } = await get(new URL(selfLink, indexUrl).href, signal);
  await pipeline(
    async function* () {
      let size = 0;
      for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
        if ((size += chunk.length) > ARCHIVE_LIMIT) throw new Error(`${name} is larger than 1 GiB.`);
        digest.update(chunk);
        yield chunk;
      }
    },
    createWriteStream(archive),
    { signal },
  );
  if (digest.digest("hex") !== hash.toLowerCase()) {
    throw new Error(`${name} does not match its published SHA-512 checksum, so it was discarded.`);
  }

  const bin = join(prefix, "bin");
  await mkdir(bin, { recursive: true });
  const tar = scratch.spawn("tar", ["-xzf", archive, "-C", bin, "--strip-components=2"], env);
  await completion(tar, `Unpacking ${name}`, signal);
}

/** The release that the kit is tested with, or for another minor version its latest patch. */
function releaseOf(version: string, index: Index | null): string {
  const prefix = `v${version}.`;
  if (PINNED.startsWith(prefix)) return PINNED;
  const patches = Object.keys(index?.releases ?? {})
    .filter((release) => release.startsWith(prefix))
    .map((release) => Number(release.slice(prefix.length)));
  return prefix + Math.max(0, ...patches.filter(Number.isInteger));
}

async function get(url: string, signal: AbortSignal): Promise<Response> {
  // A mirror's address may hold a credential, so errors show only part of it.
  const { origin, pathname } = new URL(url);
  const response = await fetch(url, { signal }).catch((error: Error) => {
    const reason = error.cause instanceof Error ? error.cause.message : error.name;
    throw new Error(`Cannot reach ${origin}: ${reason}`);
  });
  if (response.ok) return response;
  await response.body?.cancel();
  throw new Error(`${origin}${pathname} answered ${response.status}.`);
}

function goArchitecture(): string {
  if (process.arch === "x64") return "amd64";
  return process.arch === "ppc64" ? "ppc64le" : process.arch;
}
