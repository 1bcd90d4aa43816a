// A restore of etcd takes resourceVersions back. The server accepts a watch from a version that it has yet to reach,
// and then sends nothing until it gets there. A read that asks for at least that version is refused instead.
import { ApiError } from "../client/errors.ts";
import type { ApiRequest, Channel } from "../client/request.ts";

/** Whether a request named a resourceVersion that the server has not reached. */
export function isFromFuture(error: unknown): boolean {
  return error instanceof ApiError && error.causes.some(({ reason }) => reason === "ResourceVersionTooLarge");
}

/** Whether the server is known to have reached a version of a watched kind. */
export async function hasVersion(
  channel: Channel,
  { kind, namespace, query }: Pick<ApiRequest, "kind" | "namespace" | "query">,
  resourceVersion: string,
  signal: AbortSignal,
): Promise<boolean> {
  // The object need not exist. But whoever watches only one may not be allowed to ask for any other.
  const [, name = "trimtab-version-check"] =
    /^metadata\.name=([^,]+)$/.exec(query?.fieldSelector ?? "") ?? [];
  try {
    await channel.send({
      verb: "get",
      kind,
      namespace: kind.scope === "Namespaced" ? (namespace ?? channel.namespace) : undefined,
      name,
      query: { resourceVersion },
      metadataOnly: true,
      signal,
      retry: false,
    });
    return true;
  } catch (error) {
    if (isFromFuture(error)) return false;
    if (!(error instanceof ApiError)) throw error;
    // The user knows of a watch, and of no object with that name.
    if (error.transient && error.code !== 500)
      throw new ApiError(
        { verb: "watch", kind, namespace, cluster: error.request.cluster },
        error.message.replace(/^Cannot .*?: /, ""),
        error,
      );
    // A 403 proves nothing. Nor does a 500, which an aggregated API may give for every name that it lacks.
    return error.code === 404;
  }
}
