// How a call is spelled in HTTP, and what an answer lacks.

import { isJsonObject, wellFormedJson } from "../json/value.ts";
import type { Kind } from "../resource/kind.ts";
import type { ApiRequest } from "./request.ts";
import type { HttpRequest } from "./transport/http.ts";

const METHODS = {
  get: "GET",
  list: "GET",
  watch: "GET",
  create: "POST",
  update: "PUT",
  patch: "PATCH",
  delete: "DELETE",
} as const;

const PATCH_TYPES = {
  merge: "application/merge-patch+json",
  strategic: "application/strategic-merge-patch+json",
  json: "application/json-patch+json",
  apply: "application/apply-patch+yaml",
} as const;

// An aggregated API may not know these forms, so plain JSON stays acceptable.
const METADATA = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
const METADATA_LIST = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

// The server reads an apply as YAML, which refuses these characters or takes them for line breaks.
const UNSAFE_IN_YAML = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;
// A JSON patch's `test` compares the text of two values, and Go has escaped these in the stored one.
const ESCAPED_BY_GO = /[<>&\u2028\u2029]/g;

/** The HTTP form of a call. Throws a `TypeError` for a name that would address something else. */
export function encodeRequest(request: ApiRequest): HttpRequest {
  const { verb, upgrade } = request;
  if (upgrade) {
    const path = `${pathOf(request)}?${upgrade.query}`;
    return { method: "GET", path, accept: "application/json", protocol: upgrade.protocol };
  }
  return {
    method: METHODS[verb],
    path: (request.path ?? pathOf(request)) + queryOf(request),
    accept: request.metadataOnly ? (verb === "list" ? METADATA_LIST : METADATA) : "application/json",
    contentType: verb === "patch" ? PATCH_TYPES[request.patchType ?? "merge"] : "application/json",
    body: request.body === undefined ? undefined : encodeBody(request),
  };
}

function encodeBody({ body, patchType }: ApiRequest): string {
  const text = JSON.stringify(body);
  if (patchType !== "apply" && patchType !== "json") return text;
  const json = wellFormedJson(text);
  return patchType === "apply" ? json.replace(UNSAFE_IN_YAML, escapeCharacter) : escapeAsGo(json);
}

/** JSON text as Go would have written it. */
export function escapeAsGo(json: string): string {
  return json.replace(ESCAPED_BY_GO, escapeCharacter);
}

/** Where a kind's group and version are served, and described. */
export function groupPath(kind: Kind): string {
  return kind.group ? `/apis/${kind.group}/${kind.version}` : `/api/${kind.version}`;
}

function pathOf(request: ApiRequest): string {
  const { verb, kind, namespace, name, subresource } = request;
  const many = verb === "list" || verb === "watch";
  let path = groupPath(kind);
  if (kind.scope === "Namespaced" && !(many && namespace === undefined)) {
    path += `/namespaces/${segment(request, "namespace", namespace)}`;
  }
  path += `/${kind.plural}`;
  if (many || (verb === "create" && subresource === undefined)) return path;
  path += `/${segment(request, "name", name)}`;
  return subresource === undefined ? path : `${path}/${segment(request, "subresource", subresource)}`;
}

// Without its name, a delete would address the whole collection.
function segment({ verb, kind }: ApiRequest, what: string, value: unknown): string {
  if (typeof value === "string" && !/^\.{0,2}$|\/|\p{Surrogate}/u.test(value))
    return encodeURIComponent(value);
  const given = typeof value === "string" ? JSON.stringify(value) : value === null ? "null" : typeof value;
  throw new TypeError(
    `Cannot ${verb} ${kind.kind}: its ${what} is ${given}. A ${what} is text other than "", "." and "..", with no "/".`,
  );
}

function queryOf({ verb, query }: ApiRequest): string {
  let text = verb === "watch" ? "?watch=true" : "";
  for (const key in query) {
    const value = query[key];
    if (value === undefined || key === "watch") continue;
    text += `${text ? "&" : "?"}${key}=${encodeURIComponent(value)}`;
  }
  return text;
}

function escapeCharacter(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/**
 * Gives an object the type that was asked for. A list's items have none, and metadata has that of metadata.
 * A subresource's answer keeps its own.
 */
export function stampType({ kind, subresource }: ApiRequest, object: unknown): void {
  if (subresource !== undefined) return;
  if (!isJsonObject(object) || (object.kind !== undefined && object.kind !== "PartialObjectMetadata")) return;
  object.apiVersion = kind.apiVersion;
  object.kind = kind.kind;
}

/** Parses a successful answer. Gives `undefined` for one that no API server would send. */
export function decodeResponse(request: ApiRequest, text: string): object | undefined {
  const body = parseJson(text);
  if (!isJsonObject(body)) return undefined;
  if (request.verb !== "list") {
    stampType(request, body);
    return body;
  }
  if (body.items === null) body.items = [];
  if (!Array.isArray(body.items) || !isJsonObject(body.metadata)) return undefined;
  for (const item of body.items) stampType(request, item);
  return body;
}

/** Gives `undefined` for what is not JSON. The parser's own error would quote the text, which may be secret. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
