// From what the user typed to the objects that an operator knows.
import type { OperatorClient, Mirror, ObjectDetail } from "@trimtab/protocol";
import { isRemote, type KindInfo, type ObjectRef, type Related } from "@trimtab/protocol/record";
import { describeList } from "@trimtab/protocol/wording";
import { Failure, UsageError } from "../failure.ts";
import { notRun, watchTrouble } from "./not-run.ts";
import { fullSpelling, namesKind } from "./spelling.ts";

/** An object as the user named it. Without a namespace, any will do. */
export interface Wanted {
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string | undefined;
}

/** An object that a controller reconciles. If the user named its child, or something that it reads, `via` is that. */
export interface Located {
  readonly detail: ObjectDetail;
  readonly via?: Related;
}

/** The gateway's state, with only the objects of one name if that is given. */
export async function stateOf(client: OperatorClient, name?: string): Promise<Mirror> {
  const mirror = client.mirror({ name });
  await mirror.ready();
  mirror.stop();
  return mirror;
}

/** The kind that the text names, if the operator has a controller for it. */
export function controlledKind(state: Mirror, text: string): KindInfo | undefined {
  const kinds = (state.operator?.controllers ?? [])
    .map(({ kind }) => kind)
    .filter((it) => namesKind(text, it));
  const spellings = [...new Set(kinds.map(fullSpelling))];
  if (spellings.length > 1)
    throw new UsageError(`${text} could be ${spellings.join(" or ")}. Write it in full.`);
  return kinds[0];
}

/** Says which kinds the operator has controllers for. */
export function describeControlled({ operator }: Mirror): string {
  if (!operator) return "The operator has not started yet.";
  const kinds = new Set(operator.controllers.map(({ kind }) => fullSpelling(kind)));
  return `The operator ${operator.name} reconciles ${[...kinds].join(", ") || "nothing"}.`;
}

/** The object, once for each controller of it; or else the objects that own or read it. Never empty. */
export async function locate(client: OperatorClient, state: Mirror, wanted: Wanted): Promise<Located[]> {
  const kind = controlledKind(state, wanted.kind);
  const isWanted = (object: ObjectRef) =>
    object.name === wanted.name &&
    namesKind(wanted.kind, object.kind === kind?.kind ? { ...kind, ...object } : object) &&
    (!wanted.namespace || !object.namespace || object.namespace === wanted.namespace);

  const namespace = kind?.scope === "Cluster" ? undefined : wanted.namespace;
  const { objects } = await client.ask("object", { kind: kind?.kind, namespace, name: wanted.name });
  const named = objects.filter(({ object }) => isWanted(object));
  const living = named.filter(({ gone }) => !gone);
  const direct = (living.length > 0 ? living : named).map((detail): Located => ({ detail }));
  if (direct.length > 0) return inOneNamespace(direct, wanted);

  const relatives = await relativesOf(client, wanted, isWanted);
  if (relatives.length > 0) return inOneNamespace(relatives, wanted);
  throw kind ? await notRun(client, await stateOf(client), kind, wanted) : uncontrolled(state, wanted);
}

function inOneNamespace(found: Located[], wanted: Wanted): Located[] {
  checkOneNamespace(
    found.map(({ detail, via }) => (via ?? detail).object),
    wanted,
  );
  return found;
}

/** Asks the user to choose, if what was found is in several namespaces. */
export function checkOneNamespace(objects: readonly ObjectRef[], { kind, name }: Wanted): void {
  const namespaces = [...new Set(objects.map(({ namespace = "" }) => namespace))].sort();
  if (namespaces.length <= 1) return;
  throw new UsageError(
    `${kind}/${name} is in several namespaces: ${describeList(namespaces, 10)}. Choose with -n.`,
  );
}

async function relativesOf(
  client: OperatorClient,
  { name, namespace }: Wanted,
  isWanted: (object: ObjectRef) => boolean,
): Promise<Located[]> {
  const { relatives } = await client.ask("relatives", { name, namespace });
  const named = relatives.filter(({ via }) => isWanted(via.object));
  // A name means what it would to kubectl, if the operator's own cluster has such an object.
  const local = named.filter(({ via }) => !isRemote(via.object.cluster));
  const matching = local.length > 0 ? local : named;
  const owners = matching.filter(({ via }) => via.relation === "child");
  const found: Located[] = [];
  for (const { controller, object, via } of owners.length > 0 ? owners : matching) {
    const { objects } = await client.ask("object", { controller, ...object });
    found.push(...objects.map((detail) => ({ detail, via })));
  }
  return found;
}

function uncontrolled(state: Mirror, wanted: Wanted): Failure {
  return new Failure(
    `Found no controller for ${wanted.kind}, and no object that owns or reads ${wanted.kind}/${wanted.name}.`,
    describeControlled(state),
    ...watchTrouble(state),
  );
}
