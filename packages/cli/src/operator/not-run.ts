// Why an operator knows nothing of an object of a kind that it reconciles.
import type { Mirror, OperatorClient } from "@trimtab/protocol";
import { describeObject, type KindInfo } from "@trimtab/protocol/record";
import { describeList, describeRootCause } from "@trimtab/protocol/wording";
import { Failure } from "../failure.ts";
import { explain, type Explained } from "./explain.ts";

interface Named {
  readonly name: string;
  readonly namespace?: string | undefined;
}

/** The operator has not run an object. `reasons` are those of its hints that say why. */
export class NotRun extends Failure {
  readonly reasons: readonly string[];

  constructor(message: string, reasons: readonly string[], ...more: string[]) {
    super(message, ...reasons, ...more);
    this.reasons = reasons;
  }
}

/** Asks each controller of the kind. `state` has all the operator's objects. */
export async function notRun(
  client: OperatorClient,
  state: Mirror,
  kind: KindInfo,
  named: Named,
): Promise<NotRun> {
  const { name } = named;
  const namespace = kind.scope === "Cluster" ? undefined : named.namespace;
  const controllers = (state.operator?.controllers ?? []).filter(
    (it) => it.kind.kind === kind.kind && it.kind.apiVersion === kind.apiVersion,
  );
  const answers = await Promise.all(
    controllers.map(({ name: controller }) => explain(client, { controller, namespace, name })),
  );
  const reasons = [
    ...new Set(answers.flatMap((answer) => reasonsOf(answer, namespace))),
    ...watchTrouble(state),
  ];
  const object = describeObject({ kind: kind.kind, namespace, name });
  const isAbsent = answers.every(({ explanation }) => explanation?.presence === "absent");
  // One that does not answer may well have run it.
  const isElsewhere = answers.some(({ explanation }) => explanation?.otherShard !== undefined);
  if (state.outages.length > 0 || isElsewhere)
    return new NotRun(`No replica that answers has run ${object}.`, reasons);
  return new NotRun(
    `The operator has not run ${object}.`,
    reasons,
    ...(isAbsent ? [others(state, kind, name)] : []),
  );
}

/** What is wrong with the operator's watches, each with its fix. */
export function watchTrouble({ diagnoses }: Mirror): string[] {
  return [...diagnoses.values()].filter(({ subject }) => !subject).map((it) => `${it.message} ${it.fix}`);
}

function reasonsOf({ explanation, unexplained }: Explained, namespace: string | undefined): string[] {
  if (!explanation) return [unexplained];
  const causes = explanation.causes.flatMap((cause) => [
    describeRootCause(cause, namespace),
    ...(cause.fix ? [`Fix: ${cause.fix}`] : []),
  ]);
  if (explanation.presence === "selected") return ["It exists, and is the operator's to run.", ...causes];
  return causes.length === 0 && explanation.presence === "absent" ? ["It does not exist."] : causes;
}

/** For a name that was mistyped, or is in another namespace. */
function others(state: Mirror, kind: KindInfo, wanted: string): string {
  const known = [...state.objects.values()]
    .map(({ object }) => object)
    .filter((object) => object.kind === kind.kind)
    .sort((a, b) => Number(b.name === wanted) - Number(a.name === wanted))
    .map(({ namespace, name }) => (namespace ? `${namespace}/${name}` : name));
  return known.length > 0
    ? `The operator has ${describeList([...new Set(known)], 5)}.`
    : `The operator has no ${kind.kind} yet.`;
}
