// What a user declares to have objects checked or changed before they are stored.
import type { AdmissionOperation } from "@trimtab/protocol/record";
import type { Client } from "../client/client.ts";
import { type LabelExpression, labelExpressions, type LabelSelector } from "../client/selector.ts";
import { checkName } from "../definition/identity.ts";
import type { Log } from "../events/log.ts";
import { checkOptionNames } from "../json/option-names.ts";
import { isJsonObject, type Path } from "../json/value.ts";
import { isBuiltIn } from "../resource/built-in.ts";
import type { Kind, KubeObject, ObjectMeta, ObjectOf } from "../resource/kind.ts";
import { type Duration, toMilliseconds } from "../time/duration.ts";

/** An object on its way in. One that is being created may have no name, and has no uid yet. */
export type Admitted<TObject> = Omit<TObject, "metadata"> & { metadata: Partial<ObjectMeta> };

/** What a webhook's handler knows of a request, and how it answers. */
export interface AdmissionContext<TObject = KubeObject> {
  readonly operation: AdmissionOperation;
  /** The stored object, unless one is being created. */
  readonly oldObject: TObject | undefined;
  /** Who sent the request. */
  readonly user: { readonly username: string; readonly groups: readonly string[] };
  /** Nothing will be stored, so the handler must change nothing outside either. */
  readonly dryRun: boolean;
  /** Refuses the request over one field, such as `spec.size` or `["spec", "ports", 0]`. Call it for each. */
  deny(path: string | Path, message: string): void;
  /** Shows a warning to the sender, whatever the verdict. */
  warn(message: string): void;
  /** The uncached client. Grant what it needs in the operator's `rules`. */
  readonly client: Client;
  readonly log: Log;
  /** Aborted when the time is up. */
  readonly signal: AbortSignal;
}

type Namespaces = readonly string[] | { readonly labels: LabelSelector };

/** What `defineWebhook` takes. It needs `mutate`, `validate` or both. */
export interface WebhookOptions<TObject = KubeObject> {
  /** By default the kind in lower case. */
  readonly name?: string;
  /** Changes the draft in place. It runs before the API server checks the schema. */
  readonly mutate?: (draft: Admitted<TObject>, ctx: AdmissionContext<TObject>) => void | Promise<void>;
  /** Calls `ctx.deny` for each bad field. It sees the object as it would be stored, or the one to be deleted. */
  readonly validate?: (object: Admitted<TObject>, ctx: AdmissionContext<TObject>) => void | Promise<void>;
  /** By default `CREATE` and `UPDATE`. A deletion is never mutated. */
  readonly operations?: readonly AdmissionOperation[];
  /** Only objects with these labels. Whoever writes an object can leave them off. */
  readonly selector?: { readonly labels: LabelSelector };
  /** Only objects in these namespaces, by name or by their labels. */
  readonly namespaces?: Namespaces;
  /** CEL expressions over `object`, `oldObject` and `request`, by name. All must be true. */
  readonly matchConditions?: Readonly<Record<string, string>>;
  /**
   * Also hears of updates that change only finalizers or owners. By default it does not, so that a rule which
   * is tightened later cannot keep an old object from being deleted.
   */
  readonly everyUpdate?: boolean;
  /** From 1 to 30 seconds: 10 by default. */
  readonly timeout?: Duration;
  /**
   * What becomes of a request when the operator is down, or the handler throws or hangs. By default `Fail`,
   * except that a built-in cluster-scoped kind, such as Node, is admitted while the operator is down.
   */
  readonly failurePolicy?: "Fail" | "Ignore";
}

/** Something that the API server calls: what `defineWebhook` or `defineConversion` returns. */
export interface Webhook {
  readonly type: "admission" | "conversion";
  readonly name: string;
  readonly kind: Kind;
}

/** An admission webhook with its defaults filled in. */
export interface AdmissionDefinition extends Webhook {
  readonly type: "admission";
  readonly handlers: Pick<WebhookOptions, "mutate" | "validate">;
  readonly operations: readonly AdmissionOperation[];
  readonly labels: readonly LabelExpression[];
  readonly namespaceLabels: readonly LabelExpression[];
  readonly matchConditions: Readonly<Record<string, string>>;
  readonly everyUpdate: boolean;
  readonly timeoutSeconds: number;
  /** For a handler that throws or hangs. */
  readonly failurePolicy: "Fail" | "Ignore";
  /** For an operator that the API server cannot reach. */
  readonly outagePolicy: "Fail" | "Ignore";
  /** It guards a conversion's annotation, and so hears of every namespace, and of each version as it was sent. */
  readonly isGuard?: true;
}

const OPTIONS: Record<keyof WebhookOptions, true> = {
  name: true,
  mutate: true,
  validate: true,
  operations: true,
  selector: true,
  namespaces: true,
  matchConditions: true,
  everyUpdate: true,
  timeout: true,
  failurePolicy: true,
};

const OPERATIONS: readonly unknown[] = ["CREATE", "UPDATE", "DELETE"];

/**
 * Declares an admission webhook. List it in the operator's `webhooks`, which serves and registers it.
 *
 * ```ts
 * const rules = defineWebhook(Website, {
 *   validate({ spec }, ctx) {
 *     if (spec.html.includes("<script")) ctx.deny("spec.html", "must hold no script");
 *   },
 * });
 * ```
 */
export function defineWebhook<K extends Kind>(kind: K, options: WebhookOptions<ObjectOf<K>>): Webhook {
  if (!isJsonObject(kind) || typeof kind.plural !== "string" || !isJsonObject(options)) {
    throw new TypeError("defineWebhook takes a kind and options: defineWebhook(Pod, { validate }).");
  }
  const given: WebhookOptions = options;
  const { name = kind.kind.toLowerCase(), mutate, validate, operations = ["CREATE", "UPDATE"] } = given;
  const { failurePolicy = "Fail", matchConditions = {}, everyUpdate = false } = given;
  checkName(name, "The webhook's name");
  const refuse = (problem: string) => new TypeError(`The ${name} webhook ${problem}.`);
  checkOptionNames(given, OPTIONS, `The ${name} webhook`);

  const handlers = [mutate, validate].filter((handler) => handler !== undefined);
  if (handlers.length === 0 || handlers.some((handler) => typeof handler !== "function")) {
    throw refuse("needs a function mutate, a function validate, or both");
  }
  const list: unknown = operations;
  if (!Array.isArray(list) || list.length === 0 || !list.every((each) => OPERATIONS.includes(each))) {
    throw refuse(`needs its operations as a list of one or more of ${OPERATIONS.join(", ")}`);
  }
  if (mutate && operations.every((operation) => operation === "DELETE")) {
    throw refuse("cannot mutate a deletion. Use validate, or add CREATE or UPDATE to its operations");
  }
  if (failurePolicy !== "Fail" && failurePolicy !== "Ignore") {
    throw refuse('needs "Fail" or "Ignore" as its failurePolicy');
  }
  if (!isJsonObject(matchConditions) || Object.values(matchConditions).some((it) => typeof it !== "string")) {
    throw refuse(`needs its matchConditions by name, as in { "not-dry": "!request.dryRun" }`);
  }
  const { selector, namespaces } = given;
  const hasOnlyLabels = (value: unknown) => isJsonObject(value) && Object.keys(value).join() === "labels";
  if (selector !== undefined && !hasOnlyLabels(selector)) {
    throw refuse("needs its selector as { labels }. To choose by fields, use matchConditions");
  }
  const isList =
    Array.isArray(namespaces) &&
    namespaces.length > 0 &&
    namespaces.every((each) => typeof each === "string");
  if (namespaces !== undefined && !isList && !hasOnlyLabels(namespaces)) {
    throw refuse("needs its namespaces as a list of one or more names, or as { labels }");
  }
  const timeoutSeconds = toMilliseconds(given.timeout ?? { seconds: 10 }, "timeout") / 1000;
  if (!Number.isInteger(timeoutSeconds) || timeoutSeconds < 1 || timeoutSeconds > 30) {
    throw refuse("needs a timeout of 1 to 30 whole seconds, which is what the API server allows");
  }
  const definition: AdmissionDefinition = {
    type: "admission",
    name,
    kind,
    handlers: { mutate, validate },
    operations: [...new Set(operations)],
    labels: labelExpressions(selector?.labels),
    namespaceLabels: namespaceExpressions(namespaces),
    matchConditions,
    everyUpdate,
    timeoutSeconds,
    failurePolicy,
    // Bringing the operator back may take a new Node, Namespace or ClusterRole.
    outagePolicy: given.failurePolicy ?? (isBuiltIn(kind) && kind.scope === "Cluster" ? "Ignore" : "Fail"),
  };
  return Object.freeze(definition);
}

/** A choice of namespaces as a registration has it. */
export function namespaceExpressions(
  namespaces: Namespaces | undefined,
  operator: "In" | "NotIn" = "In",
): LabelExpression[] {
  if (!namespaces || "labels" in namespaces) return labelExpressions(namespaces?.labels);
  return [{ key: "kubernetes.io/metadata.name", operator, values: [...new Set(namespaces)].sort() }];
}
