// Whether real requests get through, whatever the objects say.
import { ApiError, type Kind } from "@trimtab/core";
import { describeKind } from "@trimtab/core/client";
import { PROVISIONAL } from "@trimtab/core/webhook";
import { failed, passed, unchecked, type Finding } from "../check.ts";
import type { Registration } from "./registration.ts";

/** A dry run reaches the operator through each configuration. */
export async function checkArrival(registration: Registration): Promise<Finding> {
  const { endpoint, wakeOperator } = registration;
  for (const configuration of registration.needed) {
    const result = await registration.probe(configuration);
    if (result.type === "uncalled") {
      return failed(
        `The API server let a dry run pass without calling the ${configuration.kind.kind}.`,
        `Its admission plugins for webhooks must be on. ${wakeOperator}`,
      );
    }
    if (result.type === "failed") {
      const route =
        endpoint.type === "url"
          ? "Give --webhook-url an address at which the API server reaches this machine, and open that port."
          : "Let the control plane reach the Pods' webhook port: look at firewalls, NetworkPolicies and the targetPort.";
      return failed(
        `The API server's call failed: ${result.message}`,
        /x509|tls:/.test(result.message) ? wakeOperator : route,
      );
    }
    if (result.digest === PROVISIONAL) {
      return failed("A dry run arrives, and the operator has yet to register its rules.", wakeOperator);
    }
  }
  return passed("A dry run arrived at the operator.");
}

/** A stored object can be read in each served version. */
export async function checkConverting(registration: Registration): Promise<Finding> {
  const empty: string[] = [];
  for (const conversion of registration.conversions) {
    const versions = (await registration.crdOf(conversion))?.spec.versions ?? [];
    for (const { name: version } of versions.filter(({ served }) => served)) {
      const kind = describeKind({ ...conversion.kind, version });
      try {
        if (!(await hasObject(registration, kind))) empty.push(kind.kind);
      } catch (error) {
        if (!(error instanceof ApiError) || !/conversion webhook/.test(error.message)) throw error;
        return failed(error.message, "Mend the conversion, or the object that it names, and deploy that.");
      }
    }
  }
  if (empty.length > 0) return unchecked(`There is no ${empty[0]} to convert yet.`);
  return passed("A stored object reads back in each version.");
}

async function hasObject({ installation: { client, signal } }: Registration, kind: Kind): Promise<boolean> {
  const options = { allNamespaces: true, pageSize: 1, signal, timeout: { seconds: 10 } };
  for await (const { items } of client.pages(kind, options)) if (items.length > 0) return true;
  return false;
}
