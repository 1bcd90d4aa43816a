// A child as its owner wants it: checked, completed and marked, before anything is sent.
import { describeObject } from "@trimtab/protocol/record";
import { keyFor, placeOf } from "../cache/key.ts";
import type { Origin } from "../client/request.ts";
import type { ApplyOptions } from "../definition/context.ts";
import { checkDeclared, isOwnedByName, namespaceFor, takesAnyKind } from "../definition/declared.ts";
import { APPLIED_ANNOTATION } from "../definition/identity.ts";
import { Interruption, invalidChild, TerminalError } from "../definition/outcome.ts";
import { extended, setAt, toWire } from "../json/value.ts";
import { checkOptionNames } from "../json/option-names.ts";
import type { Kind, KubeBody, KubeObject } from "../resource/kind.ts";
import type { OwnerRun } from "./owner-run.ts";
import { hashOf } from "./rules/applied.ts";
import { withoutLeft } from "./rules/leave.ts";
import { isKept, markAsChild, storesData } from "./rules/marks.ts";
import { normalize } from "./rules/normal-form.ts";

/** One call of `ctx.apply`. */
export interface Declaration {
  readonly kind: Kind;
  readonly name: string;
  readonly namespace: string | undefined;
  readonly key: string;
  /** As `placeOf` gives it. */
  readonly place: string;
  readonly body: KubeBody;
  readonly origin: Origin;
  readonly options: ApplyOptions & { readonly keep: boolean };
  /** A spec's author may have chosen it, and it is applied with the operator's rights. */
  readonly isConfined: boolean;
  /** Given to the handler if the child is absent, which is then not made again. */
  readonly standIn?: KubeObject | undefined;
  /** The handler has listed its children of this kind without this one, so the body assumes that there is none. */
  readonly wasMissed?: boolean;
}

const OPTIONS: Record<keyof ApplyOptions, true> = {
  adopt: true,
  keep: true,
  once: true,
  recreate: true,
  leave: true,
  roll: true,
  anywhere: true,
};

/** What a call asks for. */
export interface Request {
  readonly kind: Kind;
  readonly body: KubeBody;
  readonly options: ApplyOptions;
  /** For a plain manifest, which is declared after an await: the origin of the call that gave it. */
  readonly asManifest?: Origin | undefined;
}

/** Checks and completes a body. It is copied at once, so the handler may go on to change its own. */
export function declareChild(
  run: OwnerRun,
  owner: KubeObject,
  { kind, body: input, options: given, asManifest }: Request,
): Declaration {
  checkDeclared(run, kind, "owns");
  const isManifest = asManifest !== undefined || run.definition.ownsAnyKind;
  const mayAsk = isManifest || takesAnyKind(run);
  const keep = given.keep ?? (isKeptByDefault(run, kind) || (mayAsk && asksToBeKept(input ?? {})));
  const options = extended(given, { keep });
  checkOptions(kind, options);
  const name = input?.metadata?.name;
  if (!name) {
    throw invalidChild(
      `The ${kind.kind} given to ctx.apply needs a metadata.name, by which later runs find it.`,
    );
  }
  if ((input.kind ?? kind.kind) !== kind.kind || (input.apiVersion ?? kind.apiVersion) !== kind.apiVersion) {
    throw invalidChild(
      `ctx.apply was given the kind ${kind.kind} (${kind.apiVersion}), and a body that says ` +
        `${input.kind ?? kind.kind} (${input.apiVersion ?? kind.apiVersion}). Make them agree.`,
    );
  }
  const namespace = namespaceFor(run, kind, input.metadata?.namespace);
  // With a tenant's rights, or a kubeconfig's, it is for those to set the bounds.
  const isConfined = isManifest && !options.anywhere && run.cluster.name === undefined;
  if (isConfined) checkConfined(run, { kind, namespace, name });
  checkWatched(run, { kind, namespace, name }, "repaired nor removed");
  if (run.dependencies.isAbsent(kind)) {
    throw new Interruption(
      "waiting",
      "KindNotServed",
      `The cluster does not serve ${kind.kind} (${kind.apiVersion}). Install its CRD, or ask ctx.isServed first`,
    );
  }
  const metadata = extended(input.metadata, { namespace });
  const body = toWire(extended(input, { apiVersion: kind.apiVersion, kind: kind.kind, metadata }));
  normalize(kind, body);
  // A value that is made anew in each run, and stored in none, would crowd out those that matter.
  if (!options.once) run.observer.learnWanted(kind, body);
  markAsChild(body, owner, run.identity, options.keep);
  const called = run.observer.origin("apply", input);
  const origin = asManifest ? { ...called, source: asManifest.source } : called;
  return {
    kind,
    name,
    namespace,
    key: keyFor(namespace, name),
    place: placeOf(kind, keyFor(namespace, name)),
    body,
    origin,
    options,
    isConfined,
  };
}

/** Adds the hash to a declaration's body, once that is final. */
export function seal({ body, options }: Pick<Declaration, "body" | "options">): void {
  const path = ["metadata", "annotations", APPLIED_ANNOTATION];
  setAt(body, path, undefined);
  setAt(body, path, hashOf(withoutLeft(body, options.leave)));
}

/** Refuses to leave a mark in a namespace where nothing would look after it. */
export function checkWatched(
  run: OwnerRun,
  { kind, namespace, name }: { kind: Kind; namespace: string | undefined; name: string },
  neglect: string,
): void {
  run.dependencies.onNamespace(namespace);
  if (run.cluster.cache.of(kind).covers(namespace)) return;
  throw invalidChild(
    `${describeObject({ ...kind, namespace, name })} would be in a namespace that this operator does not ` +
      `watch, so it could be neither ${neglect}. Add "${namespace}" to the operator's namespaces.`,
  );
}

// Deleting a CRD deletes every object of its kind, whoever made them, and a kept claim needs its volume.
function isKeptByDefault(run: OwnerRun, kind: Kind): boolean {
  const isPrecious = kind.kind === "CustomResourceDefinition" || kind.kind === "PersistentVolume";
  return storesData(kind) || (isPrecious && !isOwnedByName(run, kind));
}

// A manifest's author has no other way to say it. Any other body may only have copied its owner's annotations.
function asksToBeKept(body: KubeBody): boolean {
  return isKept(body) || body.metadata?.annotations?.["helm.sh/resource-policy"] === "keep";
}

function checkConfined(
  { ref }: OwnerRun,
  { kind, namespace, name }: { kind: Kind; namespace: string | undefined; name: string },
): void {
  const home = ref.object.namespace;
  if (home === undefined || namespace === home) return;
  throw new TerminalError(
    `${describeObject({ ...kind, namespace, name })} would be outside the namespace ${home}, where this object's ` +
      `children must stay. To allow it, the operator applies it through ctx.cluster, or with { anywhere: true }.`,
    { reason: "OutsideNamespace" },
  );
}

function checkOptions({ kind }: Kind, options: ApplyOptions): void {
  checkOptionNames(options, OPTIONS, "ctx.apply");
  const { keep, once, recreate, roll } = options;
  const leave: unknown = options.leave;
  if (leave !== undefined && !(Array.isArray(leave) && leave.every((path) => typeof path === "string"))) {
    throw invalidChild('The leave option is a list of paths, such as ["spec.replicas"].');
  }
  if (once && (recreate || roll)) {
    throw invalidChild(
      `A ${kind} that is made once never changes, so it cannot ${roll ? "roll" : "be recreated"}.`,
    );
  }
  if (keep && recreate) {
    throw invalidChild(
      `This ${kind} is kept, and recreating it would delete its data. Apply it without recreate.`,
    );
  }
}
