// What `trimtab dev` needs to know of an operator that another process has loaded.
import type { Kind, Operator } from "@trimtab/core";
import { describeKind } from "@trimtab/core/client";
import { describeOperator } from "@trimtab/core/description";
import { isNeeded } from "@trimtab/core/webhook";
import { deployedCrdsOf } from "../project/crds.ts";
import type { Outline, WebhookOutline } from "./messages.ts";

/** An operator as plain JSON. */
export function outlineOf(operator: Operator): Outline {
  const { name, controllers } = operator;
  const { namespaces = [], webhooks = [] } = describeOperator(operator);
  const kinds = controllers.flatMap(({ kind, owns, reads, writes, watches }) => [
    kind,
    ...owns,
    ...reads,
    ...writes,
    ...watches.map((watch) => watch.kind),
  ]);
  return {
    name,
    crds: deployedCrdsOf(operator),
    kinds: [...kinds, ...webhooks.map(({ kind }) => kind)].flatMap(versionsOf).map(describeKind),
    namespaces: "labels" in namespaces ? [] : namespaces,
    webhooks: webhookOutlineOf(operator),
  };
}

function webhookOutlineOf(operator: Operator): WebhookOutline | undefined {
  const description = describeOperator(operator);
  const { served, webhookServer } = description;
  if (!served) return undefined;
  // Neither a configuration's name nor its probe's label depends on the address.
  const endpoint = { type: "url", url: "" } as const;
  return {
    configurations: description
      .configurations(endpoint)
      .filter(isNeeded)
      .map(({ kind, name, probeLabel }) => ({ kind: describeKind(kind), name, probeLabel })),
    server: webhookServer?.url === undefined ? undefined : webhookServer,
  };
}

function versionsOf(kind: Kind): Kind[] {
  const { otherVersions = {} } = kind as { otherVersions?: Record<string, Kind> };
  return [kind, ...Object.values(otherVersions)];
}
