// What must be known of a subresource at run time: the type of its bodies, and whether it can be asked for.
import { isJsonObject } from "../json/value.ts";
import type { Kind } from "../resource/kind.ts";
import type { ApiRequest } from "./request.ts";

type TypeMeta = Pick<Kind, "apiVersion" | "kind">;

const SCALE = { apiVersion: "autoscaling/v1", kind: "Scale" };
const TOKEN_REQUEST = { apiVersion: "authentication.k8s.io/v1", kind: "TokenRequest" };
const CORE_TYPES = new Map<string, TypeMeta>([
  ["serviceaccounts/token", TOKEN_REQUEST],
  ["pods/eviction", { apiVersion: "policy/v1", kind: "Eviction" }],
  ["pods/binding", { apiVersion: "v1", kind: "Binding" }],
]);

/** The `apiVersion` and `kind` of a body that does not give its own. */
export function bodyTypeOf({ kind, subresource }: ApiRequest): TypeMeta {
  if (subresource === "scale") return SCALE;
  return (kind.group === "" && CORE_TYPES.get(`${kind.plural}/${subresource}`)) || kind;
}

/** Refuses what is no call to a subresource, for which the server's answer would only puzzle. */
export function checkSubresource(verb: ApiRequest["verb"], kind: Kind, subresource?: string): void {
  if (subresource === "finalizers") {
    const rule = `{ apiGroups: ["${kind.group}"], resources: ["${kind.plural}"], verbs: ["get", "patch"] }`;
    throw new TypeError(
      `Cannot ${verb} the finalizers of ${kind.kind}: ${kind.plural}/finalizers exists only in RBAC, where ` +
        `"update" on it allows a child's reference to set blockOwnerDeletion. Finalizers are part of the object ` +
        `itself. Call addFinalizer or removeFinalizer, which need the rule ${rule}.`,
    );
  }
  if (subresource !== undefined && (verb === "delete" || verb === "list" || verb === "watch")) {
    throw new TypeError(`Cannot ${verb} the ${subresource} of ${kind.kind}: ${verb} takes no subresource.`);
  }
  if (subresource === "log" && kind.group === "" && kind.plural === "pods") {
    throw new TypeError(`Cannot ${verb} the log of Pod as an object: it is text. Call logs(name).`);
  }
}

/** The token in an answer, if that is a TokenRequest. */
export function issuedToken(answer: unknown): unknown {
  const issued = isJsonObject(answer) && answer.kind === TOKEN_REQUEST.kind && answer.status;
  return isJsonObject(issued) ? issued.token : undefined;
}
