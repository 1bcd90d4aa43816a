// Whether the API server has been told of the webhooks at all.
import { equal } from "@trimtab/core/json";
import { conversionWebhookOf } from "@trimtab/core/webhook";
import { ValidatingWebhookConfiguration } from "@trimtab/core/kinds";
import { ifAllowed } from "../../cluster/forbidden.ts";
import { failed, passed, type Finding } from "../check.ts";
import type { Registration } from "./registration.ts";

/** Each configuration that the code needs exists, and has entries. */
export async function checkRegistered(registration: Registration): Promise<Finding> {
  for (const configuration of registration.needed) {
    const entries = await registration.entriesOf(configuration);
    if (entries?.length) continue;
    const problem = `The ${configuration.kind.kind} ${configuration.name} ${entries ? "is empty" : "does not exist"}.`;
    const isUnknown =
      !entries && configuration.handler === "validate" && registration.endpoint.type === "service";
    return failed(problem, isUnknown ? await whereElse(registration) : registration.wakeOperator);
  }
  return passed(`As ${registration.configurations[0].name}.`);
}

/** Each CRD that has a `defineConversion` names this endpoint for it. */
export async function checkConversions(registration: Registration): Promise<Finding> {
  const { conversions, endpoint, wakeOperator } = registration;
  for (const conversion of conversions) {
    const crd = await registration.crdOf(conversion);
    if (!crd) return failed(`The CRD ${conversion.name} is not installed.`, "Run `trimtab install`.");
    const { caBundle: _, ...live } = crd.spec.conversion?.webhook?.clientConfig ?? {};
    if (crd.spec.conversion?.strategy !== "Webhook") {
      return failed(
        `The CRD ${conversion.name} has no conversion webhook, so a write in another version can drop fields.`,
        `${wakeOperator} Apply CRDs only from \`trimtab manifests\` or \`trimtab install\`.`,
      );
    }
    if (!equal(live, conversionWebhookOf(conversion, endpoint).clientConfig)) {
      return failed(`The CRD ${conversion.name} sends conversions to ${JSON.stringify(live)}.`, wakeOperator);
    }
  }
  return passed(`Registered for ${conversions.map(({ name }) => name).join(", ")}.`);
}

async function whereElse({
  installation: { client, operator, signal },
  wakeOperator,
}: Registration): Promise<string> {
  const all = (await ifAllowed(client.list(ValidatingWebhookConfiguration, { signal }))) ?? [];
  const namespace = all
    .map(({ metadata }) => /^([^.]+)\.([^.]+)\.webhooks\.trimtab\.dev$/.exec(metadata.name))
    .find((match) => match?.[1] === operator.name)?.[2];
  if (namespace) return `The operator is registered from another namespace. Add --namespace ${namespace}.`;
  return `Deploy the operator with \`trimtab manifests\`, or run \`trimtab dev\`. ${wakeOperator}`;
}
