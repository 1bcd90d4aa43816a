import type { IncomingHttpHeaders } from "node:http";

/** A verb as RBAC names it. */
export type Verb = "get" | "list" | "watch" | "create" | "update" | "patch" | "delete" | "deletecollection";

/** One request that a fault proxy has seen. */
export interface ProxiedRequest {
  readonly verb: Verb;
  /** Empty for the core group. Absent, as `resource` is, for a path such as `/version`. */
  readonly group?: string;
  /** The plural, such as `configmaps`. */
  readonly resource?: string;
  readonly subresource?: string;
  readonly namespace?: string;
  /** For a create it comes from the body, and for a list or a watch from a `metadata.name` field selector. */
  readonly name?: string;
  readonly path: string;
  readonly query: Readonly<Record<string, string>>;
  /** Whether it asked for `PartialObjectMetadata`. */
  readonly metadataOnly: boolean;
  readonly contentType?: string;
  /** The body, if it is JSON. The log keeps only those up to 16 KiB. */
  readonly body?: unknown;
  readonly httpVersion: string;
  /** Counts the proxy's TCP connections from 1. */
  readonly connection: number;
  /** When it arrived, by `Date.now()`. */
  readonly time: number;
  /** What the caller was answered. Absent until then, and for good if it never was. */
  status?: number;
  /** Whether it is still going on, as a watch or a held request is. */
  open: boolean;
}

/** What arrives of a request over HTTP. */
export interface RawRequest {
  readonly method: string;
  readonly url: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

type Meaning = Omit<ProxiedRequest, "httpVersion" | "connection" | "time" | "status" | "open">;

const WRITE_VERBS: Readonly<Record<string, Verb>> = { POST: "create", PUT: "update", PATCH: "patch" };

/** Reads an HTTP request as the API server does. */
export function describeRequest({ method, url, headers, body: bytes }: RawRequest): Meaning {
  const [path = "", ...search] = url.split("?");
  const query = Object.fromEntries(new URLSearchParams(search.join("?")));
  const target = parsePath(path);
  const body = parseJson(bytes);
  const isCollection = target.resource !== undefined && target.name === undefined;

  let verb = WRITE_VERBS[method] ?? "get";
  // A websocket opens with a GET, and RBAC asks for "create".
  if (headers.upgrade && target.subresource) verb = "create";
  if (method === "DELETE") verb = isCollection ? "deletecollection" : "delete";
  if (verb === "get" && isCollection) verb = query.watch === "true" || query.watch === "1" ? "watch" : "list";

  const selectedName = /(?:^|,)metadata\.name==?([^,]+)/.exec(query.fieldSelector ?? "")?.[1];
  const createdName = (body as { metadata?: { name?: string } } | null | undefined)?.metadata?.name;
  return {
    verb,
    ...target,
    name: target.name ?? (verb === "create" ? createdName : selectedName),
    path,
    query,
    metadataOnly: headers.accept?.includes("as=PartialObjectMetadata") ?? false,
    contentType: headers["content-type"],
    body,
  };
}

/** Whether a request asks to change something. An exec may, and the opening of a forwarded connection does not. */
export function isWrite({ verb, subresource }: ProxiedRequest): boolean {
  return subresource !== "portforward" && verb !== "get" && verb !== "list" && verb !== "watch";
}

function parsePath(path: string): Pick<Meaning, "group" | "resource" | "subresource" | "namespace" | "name"> {
  const [root, ...parts] = path.split("/").filter(Boolean).map(decode);
  if (root !== "api" && root !== "apis") return {};
  const group = root === "api" ? "" : parts.shift();
  const [, ...rest] = parts;
  // A namespace's own subresources look like kinds inside it.
  const isInside =
    rest[0] === "namespaces" && rest[2] !== undefined && !["status", "finalize"].includes(rest[2]);
  const [resource, name, subresource] = isInside ? rest.slice(2) : rest;
  return resource ? { group, resource, subresource, name, namespace: isInside ? rest[1] : undefined } : {};
}

function decode(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

function parseJson(bytes: Buffer): unknown {
  try {
    return bytes.length > 0 ? JSON.parse(bytes.toString()) : undefined;
  } catch {
    return undefined;
  }
}
