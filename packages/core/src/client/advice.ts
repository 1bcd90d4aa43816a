// Turns a failure into an error that names the fix. The server gives the same 403 or 404 for different
// mistakes, so some take a further question to tell apart.

import { isJsonObject } from "../json/value.ts";
import { groupOf, type KubeBody, qualifiedPlural } from "../resource/kind.ts";
import { pluralOf } from "../resource/names.ts";
import { ApiError, type ApiErrorDetails } from "./errors.ts";
import { type ApiRequest, isRead } from "./request.ts";
import type { Status } from "./status.ts";
import type { NetworkError } from "./transport/http.ts";
import { encodeRequest, groupPath } from "./wire.ts";

/** The means to ask further questions. */
export interface Prober {
  /** The namespace of the context or the Pod. */
  readonly namespace: string;
  /** Reads a path once. Gives `undefined` when no answer comes. */
  get(path: string, accept: string): Promise<{ code: number; body: unknown } | undefined>;
}

interface Finding extends Partial<ApiErrorDetails> {
  readonly problem: string;
}

// Anchored, because a webhook's or a quota's refusal is a 403 too, and may quote anything.
const RBAC_DENIAL =
  /^\S+(?: ".*?")? is forbidden: User "(.*?)" cannot (\S+) resource "(.*?)" in API group "(.*?)" (?:in the namespace "(.*?)"|at the cluster scope)(?:: (.*))?/s;

const FIXES = new Map([
  [
    "Unauthorized",
    "The server did not accept the credentials. Log in again, or renew the kubeconfig's token or certificate.",
  ],
  ["Expired", "List again from the start."],
  ["RequestEntityTooLarge", "Keep an object under about 1 MiB."],
]);

/** The error for a status as it stands, with no further question asked. */
export function statusError(
  request: ApiRequest,
  status: Status,
  finding = plainFinding(request, status),
): ApiError {
  return new ApiError(request, finding.problem, { ...status, ...finding });
}

/** The error for a status, after finding out what is behind it. */
export async function diagnose(request: ApiRequest, status: Status, prober: Prober): Promise<ApiError> {
  // The server is well, and it is one node that does not answer.
  if (request.upgrade && status.code >= 500)
    return statusError(request, status, { ...plainFinding(request, status), transient: false });
  if (status.code === 403) return statusError(request, status, await forbidden(request, status, prober));
  if (status.code === 404) return statusError(request, status, await notFound(request, status, prober));
  return statusError(request, status);
}

function plainFinding(request: ApiRequest, status: Status): Finding {
  const { code, reason, message } = status;
  const said = message.replace(/\.$/, "");
  const verdict = request.subresource === "eviction" && evictionVerdict(status);
  if (verdict) return verdict;
  if (
    code === 500 &&
    request.patchType === "apply" &&
    message.includes("failed to create typed patch object")
  ) {
    const fix = message.includes("duplicate entries for key")
      ? "An apply can hold only one item with each key: leave the other out."
      : "The body does not fit the kind's schema: correct it, or install a CRD that has these fields.";
    return { problem: `${said} (500). ${fix}`, reason: "Invalid", transient: false };
  }
  if (code === 500 && request.subresource === "scale" && message.includes("convert CR to an invalid group")) {
    const problem = "the server cannot apply to a custom resource's scale (500). Call patch or update.";
    return { problem, reason: "Invalid", transient: false };
  }
  let fix = FIXES.get(reason);
  if (reason === "Conflict" && message.startsWith("Apply failed with")) {
    fix = "Leave those fields out, or take them over with force: true.";
  } else if (code === 415 && request.patchType === "strategic") {
    fix = 'Only built-in kinds take a strategic patch. Use type: "merge" or "json".';
  } else if (code >= 300 && code < 400) {
    fix = "Redirects are not followed. Correct the server's address in the kubeconfig.";
  }
  return { problem: `${said} (${code} ${reason}).${fix ? ` ${fix}` : ""}` };
}

// These have the codes of an overloaded and of a broken server, but speak of one Pod.
function evictionVerdict({ code, message, causes }: Status): Finding | undefined {
  const budget = causes.find(({ reason }) => reason === "DisruptionBudget");
  if (code === 429 && budget) {
    const problem = `${budget.message ?? message} (429). Try again when more of its Pods are ready.`;
    return { problem, reason: "DisruptionBudget", transient: false };
  }
  if (code === 500 && message.includes("more than one PodDisruptionBudget")) {
    const problem = "more than one PodDisruptionBudget selects it (500). Narrow their selectors.";
    return { problem, reason: "Invalid", transient: false };
  }
  return undefined;
}

async function forbidden(request: ApiRequest, status: Status, prober: Prober): Promise<Finding | undefined> {
  const [, user, verb, resource, group, namespace, remark] = RBAC_DENIAL.exec(status.message) ?? [];
  if (user === undefined) return signerDenial(status) ?? ownerReferenceDenial(request, status);
  const scope = namespace ? `in namespace ${namespace}` : "at the cluster scope";
  const denial = `"${user}" may not ${verb} ${resource} ${scope} (403 Forbidden${remark ? `: ${remark}` : ""}).`;
  if (user === "system:anonymous") {
    return {
      problem: `${denial} The server got no credentials: give the kubeconfig's user a token or a certificate.`,
    };
  }
  if (request.upgrade) return { problem: `${denial} ${podAccessFix(request)}` };
  const many = verb === "list" || verb === "watch";
  const verbs = many ? '"list", "watch"' : `"${verb}"`;
  const rule = `{ apiGroups: ["${group}"], resources: ["${resource}"], verbs: [${verbs}] }`;
  if (many && !namespace && request.kind.scope === "Namespaced") {
    const home = /^system:serviceaccount:([a-z0-9-]+):/.exec(user)?.[1];
    for (const candidate of new Set([home ?? prober.namespace, prober.namespace])) {
      const list = { verb: "list", kind: request.kind, namespace: candidate, query: { limit: "1" } } as const;
      if ((await probe(prober, list)) !== 200) continue;
      return {
        problem:
          `${denial} It may list them in namespace ${candidate}, but a namespaced Role does not allow a cluster-wide ${verb}. ` +
          `Either bind it to a ClusterRole with the rule ${rule}, by a ClusterRoleBinding, ` +
          `or set the operator's option namespaces: ["${candidate}"].`,
      };
    }
  }
  const role = namespace ? "a Role in that namespace" : "a ClusterRole";
  return { problem: `${denial} Add this rule to ${role} that is bound to it: ${rule}.` };
}

// A websocket opens with a GET. From Kubernetes 1.35 on, the server asks for "create" as well.
function podAccessFix({ subresource }: ApiRequest): string {
  const rule = `{ kind: Pod, subresource: "${subresource}", verbs: ["get", "create"] }`;
  return `Add ${rule} to the operator's rules and generate its manifests again, or give its Role both verbs on pods/${subresource}.`;
}

// An admission plugin asks for this besides the rule for `approval`, or for `status` when it sets a certificate.
function signerDenial({ message }: Status): Finding | undefined {
  const [, verb, signer] =
    /user not permitted to (approve|sign) requests with signerName "(.*?)"/.exec(message) ?? [];
  if (!verb) return undefined;
  const rule = `{ apiGroups: ["certificates.k8s.io"], resources: ["signers"], resourceNames: ["${signer}"], verbs: ["${verb}"] }`;
  return {
    problem: `the caller may not ${verb} for ${signer} (403 Forbidden). Add this rule to its ClusterRole: ${rule}.`,
  };
}

// The admission plugin OwnerReferencesPermissionEnforcement, which OpenShift runs, asks for more than RBAC does.
function ownerReferenceDenial({ kind, body }: ApiRequest, { message }: Status): Finding | undefined {
  const owner = (body as KubeBody | undefined)?.metadata?.ownerReferences?.find(
    (it) => it.blockOwnerDeletion,
  );
  if (message.includes("cannot set an ownerRef on a resource you can't delete")) {
    const rule = `{ apiGroups: ["${kind.group}"], resources: ["${kind.plural}"], verbs: ["delete"] }`;
    return {
      problem: `only who may delete an object may change its owners (403 Forbidden). Add the rule ${rule}.`,
    };
  }
  if (!owner || !message.includes("cannot set blockOwnerDeletion")) return undefined;
  if (message.includes("cannot find RESTMapping")) {
    const problem = `the server does not know its owner's kind, ${owner.kind}, yet (403 Forbidden). It learns of a new CRD within 30 s.`;
    return { problem, transient: true };
  }
  const group = groupOf(owner.apiVersion);
  const rule = `{ apiGroups: ["${group}"], resources: ["${pluralOf(owner.kind)}/finalizers"], verbs: ["update"] }`;
  return {
    problem: `its reference to a ${owner.kind} blocks that owner's deletion, which is not allowed (403 Forbidden). Add the rule ${rule}.`,
  };
}

async function notFound(
  request: ApiRequest,
  { subject }: Status,
  prober: Prober,
): Promise<Finding | undefined> {
  const { kind, namespace, name, subresource } = request;
  if (subject.resource === "namespaces" && kind.plural !== "namespaces") {
    return { problem: `namespace ${subject.name} does not exist (404 NotFound). Create it first.` };
  }
  // The server names an absent object. For a path that it does not serve, it names nothing.
  if (subresource === undefined) return subject.name ? undefined : missingKind(request);

  const served = await servedResources(request, prober);
  if (served?.includes(`${kind.plural}/${subresource}`)) return undefined;
  if (!subject.name && !served?.includes(kind.plural)) return missingKind(request);
  const code = await probe(prober, { verb: "get", kind, namespace, name });
  // An identity may be allowed to write a status and not to get the object. Discovery then decides alone.
  if (code !== 200 && !(code === 403 && served?.includes(kind.plural))) return undefined;

  const reason = subresource === "status" ? "NoStatusSubresource" : "NoSubresource";
  const lack = `has no ${subresource} subresource (404).`;
  if (isBuiltIn(request) || subresource !== "status") return { reason, problem: `${kind.kind} ${lack}` };
  return {
    reason,
    problem:
      `the CRD ${qualifiedPlural(kind)} ${lack} ` +
      `Add "subresources: { status: {} }" to its version ${kind.version}, and apply the CRD again.`,
  };
}

function isBuiltIn({ kind }: ApiRequest): boolean {
  return !kind.group.includes(".");
}

function missingKind(request: ApiRequest): Finding {
  const { kind } = request;
  const check = "that the kind's group, version, plural and scope are right";
  const fix = isBuiltIn(request)
    ? `Check that this version of Kubernetes has it, and ${check}.`
    : `Install the CRD ${qualifiedPlural(kind)}. If it is installed, check ${check}.`;
  return {
    kindMissing: true,
    problem: `the server does not serve ${kind.kind} in ${kind.apiVersion} (404). ${fix}`,
  };
}

async function probe(prober: Prober, request: ApiRequest): Promise<number | undefined> {
  const { path, accept } = encodeRequest({ ...request, metadataOnly: true });
  return (await prober.get(path, accept))?.code;
}

async function servedResources({ kind }: ApiRequest, prober: Prober): Promise<unknown[] | undefined> {
  const body = (await prober.get(groupPath(kind), "application/json"))?.body;
  if (!isJsonObject(body) || !Array.isArray(body.resources)) return undefined;
  return body.resources.filter(isJsonObject).map(({ name }) => name);
}

/** What to change when a connection fails in a way that trying again does not mend. */
export function lastingFix({ code = "" }: NetworkError): string | undefined {
  if (code === "PROXY_LOGIN") return "Correct the kubeconfig's proxy-url, or HTTPS_PROXY.";
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID")
    return "Correct the server's address in the kubeconfig, or set tls-server-name.";
  if (code === "ERR_SSL_WRONG_VERSION_NUMBER")
    return "The server does not speak TLS: its address may need http://.";
  if (/^ERR_OSSL|ALERT.*(CERT|UNKNOWN_CA)/.test(code))
    return "Check the kubeconfig's client certificate and key.";
  if (/CERT|UNABLE_TO_VERIFY/.test(code))
    return "Check that the kubeconfig's certificate-authority is this cluster's, and the clock.";
  return undefined;
}

/** Said of a write whose answer was lost. */
export function doubt({ verb, subresource }: ApiRequest): string {
  if (subresource === "exec") return " The command may have run, and may still be running.";
  if (subresource === "portforward") return "";
  return isRead(verb) ? "" : " The server may have carried it out: read the object before you try again.";
}

/** The error for a request that got no answer. `server` says where it went. */
export function networkError(request: ApiRequest, failure: NetworkError, server: string): ApiError {
  // These are zlib's codes.
  if (failure.code?.startsWith("Z_")) {
    const fix = "If that lasts, set disable-compression: true for the kubeconfig's cluster.";
    const damage = `the compressed answer from ${server} is damaged (${failure.message}).`;
    return new ApiError(request, `${damage} ${fix}${doubt(request)}`, { reason: "InvalidResponse" });
  }
  const problem = failure.sent
    ? `the connection to ${server} was lost (${failure.message}).${doubt(request)}`
    : `${server} is unreachable (${failure.message}). ` +
      (lastingFix(failure) ?? "Check that the cluster is running, and that the kubeconfig has its address.");
  return new ApiError(request, problem, { reason: "Unreachable" });
}
