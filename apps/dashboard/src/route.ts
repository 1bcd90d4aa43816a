// Every view is a URL. It lives in the fragment, so it survives a reload and reaches no server's log.
import type { SubjectRef } from "@trimtab/protocol/record";

/** The filters of a list. */
export type Query = Readonly<Record<string, string | undefined>>;

/** Names an object by what stays the same when it is deleted and made again. */
export interface ObjectPlace {
  readonly controller: string;
  readonly namespace: string | undefined;
  readonly name: string;
}

/** What the page shows. */
export type Route =
  | { readonly view: "overview" | "record" | "unknown" }
  | { readonly view: "runs"; readonly id?: string | undefined; readonly query: Query }
  | { readonly view: "objects"; readonly query: Query }
  | ({ readonly view: "object" } & ObjectPlace);

// No namespace can have this name.
const NO_NAMESPACE = "_";

/** The route in a fragment. */
export function parseRoute(hash: string): Route {
  const [, path = "", search = ""] = /^#?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  const query = Object.fromEntries(new URLSearchParams(search));
  try {
    const [view, ...rest] = path.split("/").filter(Boolean).map(decodeURIComponent);
    const [first, namespace, name] = rest;
    if (view === undefined) return { view: "overview" };
    if (view === "record" && rest.length === 0) return { view };
    if (view === "runs" && rest.length <= 1) return { view, id: first, query };
    if (view === "objects" && rest.length === 0) return { view, query };
    if (view === "objects" && first && name && rest.length === 3) {
      return {
        view: "object",
        controller: first,
        namespace: namespace === NO_NAMESPACE ? undefined : namespace,
        name,
      };
    }
  } catch {
    // A broken escape names no view either.
  }
  return { view: "unknown" };
}

/** The link to the list of runs, or to one run beside it. */
export function runsHref(id?: string, query: Query = {}): string {
  return hrefOf(id === undefined ? ["runs"] : ["runs", id], query);
}

/** The link to the list of objects. */
export function objectsHref(query: Query = {}): string {
  return hrefOf(["objects"], query);
}

/** The link to one object. */
export function objectHref({
  controller,
  object,
}: {
  controller: string;
  object: Pick<SubjectRef["object"], "namespace" | "name">;
}): string {
  return hrefOf(["objects", controller, object.namespace ?? NO_NAMESPACE, object.name], {});
}

function hrefOf(steps: readonly string[], query: Query): string {
  const search = new URLSearchParams(
    Object.entries(query).flatMap(([key, value]) => (value ? [[key, value]] : [])),
  );
  // Half a surrogate pair, which a saved record may hold, cannot be encoded.
  const path = steps.map((step) => encodeURIComponent(step.replace(/\p{Cs}/gu, "\ufffd"))).join("/");
  return `#/${path}${search.size > 0 ? `?${search.toString()}` : ""}`;
}
