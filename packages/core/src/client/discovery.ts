// What the API server says that it serves. Every signed-in identity may ask, unless an administrator has seen to it.
import { groupOf, type Kind, type KindName } from "../resource/kind.ts";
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
    return !(await servedVersions(channel, kind, signal)).includes(kind.apiVersion);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // Where discovery is closed, the 404 is all that there will ever be to go by.
    return error.code === 403;
  }
}

/** The kinds of one API version. The answer is a 404 if the server has no such version. */
export async function servedKinds(channel: Channel, apiVersion: string, signal: Signal): Promise<Kind[]> {
  const named = placeholderFor({ apiVersion, kind: `the kinds of ${apiVersion}` });
  // An apiVersion is anybody's text, and this goes into a path.
  if (!isApiVersion(apiVersion)) return [];
  const { resources = [] } = await ask(channel, named, groupPath(named), signal);
  return resources
    .filter(({ name }) => !name.includes("/"))
    .map(({ name, kind, namespaced }) =>
      Object.freeze({ ...named, kind, plural: name, scope: namespaced ? "Namespaced" : "Cluster" } as const),
    );
}

/** The API versions of a kind's group, and perhaps of others. */
export async function servedVersions(channel: Channel, name: KindName, signal: Signal): Promise<string[]> {
  const named = placeholderFor(name);
  const { groups, versions } = await ask(channel, named, named.group ? "/apis" : "/api", signal);
  const served = versions ?? groups?.flatMap((group) => group.versions.map((it) => it.groupVersion));
  if (served) return [...served];
  const problem = "discovery gave no list of API versions. Check any proxy before the API server.";
  throw new ApiError({ verb: "get", kind: named }, problem, { reason: "InvalidResponse" });
}

/** Whether text has the form `VERSION` or `GROUP/VERSION`. */
export function isApiVersion(text: unknown): text is string {
  return typeof text === "string" && /^([a-z0-9][-a-z0-9.]{0,252}\/)?[a-z0-9][-a-z0-9]{0,62}$/.test(text);
}

// It names the question in an error.
function placeholderFor({ apiVersion, kind }: KindName): Kind {
  const version = apiVersion.slice(apiVersion.indexOf("/") + 1);
  return { group: groupOf(apiVersion), version, apiVersion, kind, plural: "", scope: "Cluster" };
}

async function ask(channel: Channel, kind: Kind, path: string, signal: Signal): Promise<Discovery> {
  return (await channel.send({ verb: "get", kind, path, signal, retry: false })).body as Discovery;
}
