// What an operator's webhooks were asked about an object, which no controller need know.
import type { AdmissionEntry, EntryFilter, OperatorClient, Mirror } from "@trimtab/protocol";
import { checkOneNamespace, controlledKind, type Wanted } from "./locate.ts";
import { namesKind } from "./spelling.ts";

const HISTORY_SEARCHED = 200;

/** The last admissions of the objects that match, oldest first. */
export async function admissionsOf(
  client: OperatorClient,
  { kind, namespace, name }: Pick<EntryFilter, "kind" | "namespace" | "name">,
): Promise<AdmissionEntry[]> {
  const filter: EntryFilter = { kind, namespace, name, types: ["admission"] };
  const { entries } = await client.ask("history", { filter, limit: HISTORY_SEARCHED });
  return entries.filter((entry) => entry.type === "admission");
}

/** The last admissions of an object as the user named it, oldest first. */
export async function admissionsNamed(
  client: OperatorClient,
  state: Mirror,
  wanted: Wanted,
): Promise<AdmissionEntry[]> {
  const kind = controlledKind(state, wanted.kind)?.kind;
  const found = (await admissionsOf(client, { kind, name: wanted.name })).filter(
    ({ admission: { object } }) =>
      (kind !== undefined || namesKind(wanted.kind, object)) &&
      (!wanted.namespace || !object.namespace || object.namespace === wanted.namespace),
  );
  checkOneNamespace(
    found.map(({ admission }) => admission.object),
    wanted,
  );
  return found;
}

/** The kind that the text names, if a webhook was lately asked about one. */
export async function admittedKind(client: OperatorClient, text: string): Promise<string | undefined> {
  const objects = (await admissionsOf(client, {})).map(({ admission }) => admission.object);
  return objects.find((object) => namesKind(text, object))?.kind;
}
