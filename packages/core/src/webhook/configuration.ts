// The objects that tell the API server what to call, and when. No I/O.
import { hash } from "node:crypto";
import type { LabelExpression, LabelSelector } from "../client/selector.ts";
import { canonicalJson, equal } from "../json/value.ts";
import { MutatingWebhookConfiguration, ValidatingWebhookConfiguration } from "../kinds/control-plane.ts";
import { isBuiltIn } from "../resource/built-in.ts";
import type { ConversionWebhook, Crd } from "../resource/crd.ts";
import type { Kind } from "../resource/kind.ts";
import type { ConversionDefinition } from "./conversion.ts";
import { namespaceExpressions, type AdmissionDefinition } from "./definition.ts";
import { clientConfigOf, configurationName, type ClientConfig, type Endpoint } from "./endpoint.ts";
import { patienceFor } from "./patience.ts";

/** On a dry run that asks whether the API server reaches the operator. Its value names the handler. */
export const PROBE_LABEL = "trimtab.dev/probe";

/** Whose webhooks are registered, and where. */
export interface Registrant {
  readonly operator: string;
  readonly namespaces?: readonly string[] | { readonly labels: LabelSelector } | undefined;
  readonly admissions: readonly AdmissionDefinition[];
  readonly endpoint: Endpoint;
}

/** One entry of a configuration, with every default of the API server's spelled out. */
export interface WebhookEntry {
  name: string;
  clientConfig: ClientConfig;
  rules: {
    apiGroups: string[];
    apiVersions: string[];
    resources: string[];
    operations: string[];
    scope: string;
  }[];
  failurePolicy: string;
  matchPolicy: string;
  namespaceSelector: { matchExpressions?: LabelExpression[] };
  objectSelector: { matchExpressions?: LabelExpression[] };
  matchConditions?: { name: string; expression: string }[];
  sideEffects: string;
  timeoutSeconds: number;
  admissionReviewVersions: string[];
  reinvocationPolicy?: string;
}

/** A mutating or a validating configuration, without its CA bundle. */
export interface Configuration {
  readonly kind: Kind;
  readonly name: string;
  readonly handler: "mutate" | "validate";
  /** Tells one release's rules from another's. The probe's path ends in it. */
  readonly digest: string;
  /** The value of the label that the probe listens to. */
  readonly probeLabel: string;
  /** The probe comes first. */
  readonly webhooks: readonly WebhookEntry[];
}

const SYSTEM_NAMESPACES = ["kube-node-lease", "kube-system"];

// The API server evaluates it, so that these updates pass even while the operator is down.
const same = (field: string) =>
  `object.metadata.?${field}.orValue({}) == oldObject.metadata.?${field}.orValue({})`;
const CHANGES_CONTENT =
  "request.operation != 'UPDATE' || !(" +
  "object.all(f, f == 'metadata' || (f in oldObject && object[f] == oldObject[f])) && " +
  `oldObject.all(f, f in object) && ${same("labels")} && ${same("annotations")})`;

/** In place of a digest, in the path of a probe that was registered ahead of the rules. */
export const PROVISIONAL = "provisional";

/** The validating and the mutating configuration. One with only its probe has nothing to do. */
export function configurationsOf(registrant: Registrant): [Configuration, Configuration] {
  const { operator, endpoint, namespaces, admissions } = registrant;
  const name = configurationName(operator, endpoint, namespaces);
  const entriesFor = (handler: Configuration["handler"]) =>
    admissions.flatMap((each) => (each.handlers[handler] ? entriesOf(each, handler, registrant) : []));
  const entries = { validate: entriesFor("validate"), mutate: entriesFor("mutate") };
  const digest = digestOf([entries, endpoint]);
  const configure = (kind: Kind, handler: Configuration["handler"]): Configuration => {
    const probeLabel = `${handler}-${digestOf(name)}`;
    const probe: WebhookEntry = {
      ...common(handler),
      name: `${operator}.probe.trimtab.dev`,
      clientConfig: clientConfigOf(endpoint, `/probe/${digest}`),
      rules: [ruleOf({ group: "", version: "v1", plural: "configmaps" }, ["CREATE"])],
      failurePolicy: "Fail",
      namespaceSelector: {},
      objectSelector: selectorOf([{ key: PROBE_LABEL, operator: "In", values: [probeLabel] }]),
      timeoutSeconds: 5,
    };
    return { kind, name, handler, digest, probeLabel, webhooks: [probe, ...entries[handler]] };
  };
  return [
    configure(ValidatingWebhookConfiguration, "validate"),
    configure(MutatingWebhookConfiguration, "mutate"),
  ];
}

/** Whether a configuration is to exist. The validating one always does, for its probe. */
export function isNeeded({ handler, webhooks }: Configuration): boolean {
  return handler === "validate" || webhooks.length > 1;
}

/** The digest of the rules that these entries were registered with, which ends the path of their probe. */
export function digestIn(entries: readonly WebhookEntry[] = []): string | undefined {
  const { url, service } = entries.find(isProbe)?.clientConfig ?? {};
  return (url ?? service?.path)?.split("/").at(-1);
}

/** Registered entries, with a provisional probe unless theirs already leads to our endpoint. */
export function withProbe(
  entries: readonly WebhookEntry[],
  { webhooks }: Configuration,
): readonly WebhookEntry[] {
  const [wanted, found] = [webhooks.find(isProbe), entries.find(isProbe)];
  const provisional = (entry: WebhookEntry): WebhookEntry => {
    const { url, service } = entry.clientConfig;
    const path = `/probe/${PROVISIONAL}`;
    return {
      ...entry,
      clientConfig: service ? { service: { ...service, path } } : { url: new URL(path, url).href },
    };
  };
  if (!wanted || (found && equal(provisional(found).clientConfig, provisional(wanted).clientConfig)))
    return entries;
  return [provisional(wanted), ...entries.filter((entry) => !isProbe(entry))];
}

function isProbe({ name }: WebhookEntry): boolean {
  return name.endsWith(".probe.trimtab.dev");
}

/** Where an operator answers for a webhook. */
export function pathOf({ name }: { name: string }, handler: "mutate" | "validate" | "convert"): string {
  return `/${handler}/${name}`;
}

/** The `spec.conversion.webhook` of a CRD, without its CA bundle. */
export function conversionWebhookOf(conversion: ConversionDefinition, endpoint: Endpoint): ConversionWebhook {
  return {
    clientConfig: clientConfigOf(endpoint, pathOf(conversion, "convert")),
    conversionReviewVersions: ["v1"],
  };
}

/**
 * A CRD that names its conversion webhook from the start. Until the operator adds the CA bundle, a request that
 * needs a conversion then fails. Otherwise the API server would store it with every renamed field dropped.
 */
export function withConversion(
  crd: Crd,
  conversions: readonly ConversionDefinition[],
  endpoint: Endpoint,
): Crd {
  const conversion = conversions.find(({ name }) => name === crd.metadata.name);
  if (!conversion) return crd;
  const webhook = conversionWebhookOf(conversion, endpoint);
  return { ...crd, spec: { ...crd.spec, conversion: { strategy: "Webhook", webhook } } };
}

function entriesOf(
  definition: AdmissionDefinition,
  handler: Configuration["handler"],
  { operator, endpoint, namespaces }: Registrant,
): WebhookEntry[] {
  const { kind, everyUpdate, matchConditions } = definition;
  const operations = definition.operations.filter((each) => handler === "validate" || each !== "DELETE");
  const conditions = Object.entries(matchConditions).map(([name, expression]) => ({ name, expression }));
  if (!everyUpdate) conditions.unshift({ name: "trimtab.dev/changes-content", expression: CHANGES_CONTENT });
  const worked = kind.scope === "Cluster" ? [] : namespaceExpressions(namespaces);
  const entry = (prefix: string, failurePolicy: string, ...where: LabelExpression[]): WebhookEntry => ({
    ...common(handler),
    name: `${prefix}${definition.name}.${operator}.webhooks.trimtab.dev`,
    clientConfig: clientConfigOf(endpoint, pathOf(definition, handler)),
    rules: [ruleOf(kind, operations)],
    failurePolicy,
    namespaceSelector: selectorOf([...where, ...worked, ...definition.namespaceLabels]),
    objectSelector: selectorOf(definition.labels),
    ...(conditions.length > 0 && { matchConditions: conditions }),
    timeoutSeconds: patienceFor(definition, failurePolicy),
  });

  // A laptop that was shut leaves its registration behind.
  const policy = endpoint.type === "url" ? "Ignore" : definition.outagePolicy;
  if (definition.isGuard) {
    // A conversion for another webhook's sake rewrites the annotation, so the guard must have the last word.
    const rules = [ruleOf({ ...kind, version: "*" }, operations)];
    const always = { rules, namespaceSelector: {}, matchPolicy: "Exact", reinvocationPolicy: "IfNeeded" };
    return [{ ...entry("", policy), ...always }];
  }
  if (isBuiltIn(kind)) {
    const own = endpoint.type === "service" ? [endpoint.namespace] : [];
    return [entry("", policy, ...namespaceExpressions([...SYSTEM_NAMESPACES, ...own], "NotIn"))];
  }
  if (policy === "Ignore" || kind.scope === "Cluster") return [entry("", policy)];
  return [
    entry("", policy, ...namespaceExpressions(SYSTEM_NAMESPACES, "NotIn")),
    entry("system.", "Ignore", ...namespaceExpressions(SYSTEM_NAMESPACES)),
  ];
}

function common(handler: Configuration["handler"]) {
  return {
    matchPolicy: "Equivalent",
    sideEffects: "NoneOnDryRun",
    admissionReviewVersions: ["v1"],
    ...(handler === "mutate" && { reinvocationPolicy: "Never" }),
  };
}

function ruleOf(
  { group, version, plural }: Pick<Kind, "group" | "version" | "plural">,
  operations: string[],
) {
  return { apiGroups: [group], apiVersions: [version], resources: [plural], operations, scope: "*" };
}

function selectorOf(expressions: readonly LabelExpression[]): WebhookEntry["objectSelector"] {
  return expressions.length > 0 ? { matchExpressions: [...expressions] } : {};
}

function digestOf(value: unknown): string {
  return hash("sha256", canonicalJson(value)).slice(0, 12);
}
