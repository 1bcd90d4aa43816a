// Every view is a URL. It lives in the fragment, so it survives a reload and reaches no server's log.
import {
  admissionView,
  type LinkedObject,
  NO_NAMESPACE,
  objectView,
  PLAN_VIEW,
  runView,
} from "@trimtab/protocol/links";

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
  | { readonly view: "overview" | "unknown" }
  // `record` is a file that was opened in the browser, and `plan` one that the gateway serves.
  | { readonly view: "record" | "plan"; readonly query: Query }
  | { readonly view: "runs" | "admissions"; readonly id?: string | undefined; readonly query: Query }
  | { readonly view: "objects"; readonly query: Query }
  | ({ readonly view: "object" } & ObjectPlace);

/** The route in a fragment. */
export function parseRoute(hash: string): Route {
  const [, path = "", search = ""] = /^#?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  const query = Object.fromEntries(new URLSearchParams(search));
  try {
    const [view, ...rest] = path.split("/").filter(Boolean).map(decodeURIComponent);
    const [first, namespace, name] = rest;
    if (view === undefined) return { view: "overview" };
    if ((view === "record" || view === PLAN_VIEW) && rest.length === 0) return { view, query };
    if ((view === "runs" || view === "admissions") && rest.length <= 1) return { view, id: first, query };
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
  return hrefOf(id === undefined ? "runs" : runView(id), query);
}

/** The link to the list of admissions, or to one beside it. */
export function admissionsHref(id?: string, query: Query = {}): string {
  return hrefOf(id === undefined ? "admissions" : admissionView(id), query);
}

/** The link to the list of objects. */
export function objectsHref(query: Query = {}): string {
  return hrefOf("objects", query);
}

/** The link to one object. */
export function objectHref(subject: LinkedObject): string {
  return hrefOf(objectView(subject), {});
}

/** The link to a plan, with its filter. */
export function planHref(view: "record" | "plan", query: Query): string {
  return hrefOf(view, query);
}

function hrefOf(path: string, query: Query): string {
  const search = new URLSearchParams(
    Object.entries(query).flatMap(([key, value]) => (value ? [[key, value]] : [])),
  );
  return `#/${path}${search.size > 0 ? `?${search.toString()}` : ""}`;
}
