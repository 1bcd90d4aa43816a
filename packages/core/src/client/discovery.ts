// What the API server says that it serves. Every signed-in identity may ask, unless an administrator has seen to it.
import type { Kind } from "../resource/kind.ts";
import type { Signal } from "../time/signal.ts";
import { ApiError } from "./errors.ts";
import type { Channel } from "./request.ts";
import { groupPath } from "./wire.ts";

interface Discovery {
  readonly resources?: readonly { name: string; kind: string; namespaced: boolean }[];
  readonly groups?: readonly { versions: readonly { groupVersion: string }[] }[];
  readonly versions?: readonly string[];
}

/**
 * Whether the API server itself says that it does not serve a kind. A 404 does not say so, since a proxy or a load
 * balancer in front of it gives those too. This takes a list of what is served, which lacks the kind.
 */
export async function isUnserved(channel: Channel, kind: Kind, signal: Signal): Promise<boolean> {
  try {
    const { resources } = await ask(channel, kind, groupPath(kind), signal).catch((error: unknown) => {
      if (error instanceof ApiError && error.code === 404) return { resources: undefined };
      throw error;
    });
    const isNamespaced = kind.scope === "Namespaced";
    if (resources) return !resources.some((it) => it.name === kind.plural && it.namespaced === isNamespaced);
    const { groups, versions } = await ask(channel, kind, kind.group ? "/apis" : "/api", signal);
    const served = versions ?? groups?.flatMap((group) => group.versions.map((it) => it.groupVersion));
    return served?.includes(kind.apiVersion) === false;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // Where discovery is closed, the 404 is all that there will ever be to go by.
    return error.code === 403;
  }
}

/** The kind that a reference names, or `undefined` if its group does not list it. */
export async function discoverKind(
  channel: Channel,
  { apiVersion, kind }: Pick<Kind, "apiVersion" | "kind">,
  signal: Signal,
): Promise<Kind | undefined> {
  // A reference is anybody's text, and this goes into a path.
  const [, group = "", version] = /^(?:([a-z0-9][-a-z0-9.]*)\/)?([a-z0-9]+)$/.exec(apiVersion) ?? [];
  if (!version) return undefined;
  const named: Kind = { group, version, apiVersion, kind, plural: "", scope: "Cluster" };
  const { resources } = await ask(channel, named, groupPath(named), signal);
  const found = resources?.find((it) => it.kind === kind && !it.name.includes("/"));
  return found && { ...named, plural: found.name, scope: found.namespaced ? "Namespaced" : "Cluster" };
}

async function ask(channel: Channel, kind: Kind, path: string, signal: Signal): Promise<Discovery> {
  return (await channel.send({ verb: "get", kind, path, signal, retry: false })).body as Discovery;
}
