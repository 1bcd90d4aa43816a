// Fields that are not ours, and that the server will not have beside what we declare: a hand edit, or a default
// that it filled in itself. No I/O.
import { nodeOf, union, type FieldPath } from "../../cache/field-sets.ts";
import type { ApiErrorCause } from "../../client/errors.ts";
import { isJsonObject, type JsonObject, valueAt } from "../../json/value.ts";
import { isBuiltIn } from "../../resource/built-in.ts";
import type { Kind, KubeBody, KubeObject } from "../../resource/kind.ts";
import { applyEntry } from "./applied.ts";
import { fieldsOf, otherEntries } from "./field-ownership.ts";
import { fieldsIn, type Field } from "./field-walk.ts";

/** A field that we do not declare. */
interface Suspect {
  readonly field: Field;
  /** Its name, or nothing for a list's item. */
  readonly name: string;
  /** What we declare beside it. */
  readonly beside: JsonObject;
  /** What the server said of the fields around it. */
  readonly complaints: readonly ApiErrorCause[];
}

type Exclusion = (suspect: Suspect) => boolean;

const oneOf =
  (...names: string[]): Exclusion =>
  ({ name, beside }) =>
    names.includes(name) && names.some((other) => beside[other] !== undefined);

const oneSource: Exclusion = ({ name, beside }) =>
  name !== "name" && Object.keys(beside).some((other) => other !== "name");

const onlyForType =
  (type: string, dependent: string): Exclusion =>
  ({ name, beside, field }) =>
    name === dependent
      ? (beside.type ?? type) !== type
      : name === "type" && field.live !== type && beside[dependent] !== undefined;

// These pairs clash only for some values, so the server must have said that they do.
const ifRefused =
  (...names: string[]): Exclusion =>
  (suspect) =>
    oneOf(...names)(suspect) &&
    suspect.complaints.some(({ field = "", message = "" }) => {
      const said = `${field} ${message}`.toLowerCase();
      return names.some((name) => said.includes(name.toLowerCase()));
    });

const handler = oneOf("exec", "httpGet", "tcpSocket", "grpc", "sleep");
const rollingUpdate = onlyForType("RollingUpdate", "rollingUpdate");
const localProfile = onlyForType("Localhost", "localhostProfile");

// A port is known by its number. So one whose number was edited is another port, with the name of ours.
const portOfSameName: Exclusion = ({ field: { live, parent, path } }) => {
  if (!isJsonObject(live) || !Array.isArray(parent?.declared)) return false;
  // A Service's port may go without a name only while it is the only one.
  const needsName = path.length === 3;
  return parent.declared.filter(isJsonObject).some((port) => {
    const isShared = (key: string): boolean => Boolean(live[key]) && live[key] === port[key];
    const sharesHost =
      (isShared("nodePort") || (isShared("hostPort") && live.hostIP === port.hostIP)) &&
      live.protocol === (port.protocol ?? "TCP");
    return isShared("name") || sharesHost || (needsName && !(live.name && port.name));
  });
};

const nodePortOfClusterIp: Exclusion = ({ name, field }) =>
  name === "nodePort" && valueAt(field.parent?.parent?.parent?.declared, ["type"]) === "ClusterIP";

const declaredIn =
  (twin: string): Exclusion =>
  ({ name, field }) =>
    valueAt(field.parent?.parent?.declared, [twin, name]) !== undefined;

const beyond =
  (twin: string): Exclusion =>
  (suspect) =>
    declaredIn(twin)(suspect) &&
    suspect.complaints.some(({ message }) => message?.includes(`${suspect.name} limit`));

const FOR_LOAD_BALANCERS = ["loadBalancerSourceRanges", "loadBalancerClass", "allocateLoadBalancerNodePorts"];

/** The exclusions of the built-in kinds, by the name of the object or the list that the field is in. */
const EXCLUSIONS = new Map<string, readonly Exclusion[]>([
  ["env", [oneOf("value", "valueFrom")]],
  ["valueFrom", [oneSource]],
  ["volumes", [oneSource]],
  ["volumeMounts", [oneOf("subPath", "subPathExpr")]],
  ["resourceClaims", [oneOf("resourceClaimName", "resourceClaimTemplateName")]],
  ["livenessProbe", [handler]],
  ["readinessProbe", [handler]],
  ["startupProbe", [handler]],
  ["postStart", [handler]],
  ["preStop", [handler]],
  ["ports", [portOfSameName, nodePortOfClusterIp]],
  ["requests", [beyond("limits")]],
  ["limits", [beyond("requests")]],
  ["securityContext", [ifRefused("privileged", "allowPrivilegeEscalation")]],
  ["seccompProfile", [localProfile]],
  ["appArmorProfile", [localProfile]],
  ["strategy", [rollingUpdate]],
  ["updateStrategy", [rollingUpdate]],
  ["rollingUpdate", [ifRefused("maxSurge", "maxUnavailable")]],
  ["defaultBackend", [oneOf("service", "resource")]],
  ["port", [oneOf("name", "number")]],
  ["clientConfig", [oneOf("url", "service")]],
  ["data", [declaredIn("binaryData")]],
  ["binaryData", [declaredIn("data")]],
  [
    "spec",
    [
      oneOf("minAvailable", "maxUnavailable"),
      ifRefused("minReplicas", "maxReplicas"),
      ifRefused("hostPID", "shareProcessNamespace"),
      ({ name, beside }) =>
        FOR_LOAD_BALANCERS.includes(name) && (beside.type ?? "LoadBalancer") !== "LoadBalancer",
    ],
  ],
]);

// What others add to one of these cannot stand without our part, such as the timing of a probe.
const INDIVISIBLE = new Set(["livenessProbe", "readinessProbe", "startupProbe", "postStart", "preStop"]);
// The server lets some clashes pass in these: an empty `value` beside a `valueFrom`, and in 1.30 all in a StatefulSet.
const LOOSELY_CHECKED = new Set<unknown>(["containers", "initContainers", "volumes"]);

/**
 * The fields of `live` that must go for `body` to become true. `refusal` is why the server has refused it. Before
 * that, only what another manager has set where the server may not object is in the way.
 */
export function obstaclesTo(
  { kind, body }: { kind: Kind; body: KubeBody },
  live: KubeObject,
  manager: string,
  refusal: readonly ApiErrorCause[] | undefined,
): FieldPath[] {
  const theirs = union(otherEntries(live, manager).map(fieldsOf));
  if (!refusal && !(isBuiltIn(kind) && nodeOf(theirs, ["f:spec"]))) return [];
  const causes = refusal ?? [];
  const ours = fieldsOf(applyEntry(live, manager));
  // The server numbers a list's items as they would be after the apply, so only the names are compared.
  const complaintsOf = (names: readonly string[]): ApiErrorCause[] =>
    causes.filter(({ field = "" }) => {
      const blamed = field.replace(/\[.*?\]/g, "").split(".");
      return names.every((name, index) => blamed[index] === name);
    });

  const isInTheWay = (field: Field): boolean => {
    const { declared, path, steps, parent } = field;
    if (declared !== undefined || !parent) return false;
    if (!refusal && !(nodeOf(theirs, steps) && path.some((step) => LOOSELY_CHECKED.has(step)))) return false;
    const names = path.filter((step) => typeof step === "string");
    const name = typeof path.at(-1) === "string" ? (names.at(-1) ?? "") : "";
    const isDropped = name !== "" && nodeOf(ours, steps) !== undefined;
    if (isDropped && isBuiltIn(kind) && INDIVISIBLE.has(name)) return true;
    if (isDropped && parent.declared !== undefined && complaintsOf(names).length > 0) return true;
    const within = name ? names.slice(0, -1) : names;
    const beside = isJsonObject(parent.declared) ? parent.declared : {};
    const suspect = { field, name, beside, complaints: complaintsOf(within.slice(0, -1)) };
    return isBuiltIn(kind) && (EXCLUSIONS.get(within.at(-1) ?? "")?.some((fits) => fits(suspect)) ?? false);
  };
  return fieldsIn(live, body)
    .filter(isInTheWay)
    .map(({ steps }) => steps);
}
