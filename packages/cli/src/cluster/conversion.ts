// A CRD's `spec.conversion`, which the operator writes and an install must leave to it.
import type { BodyOf } from "@trimtab/core";
import type { CustomResourceDefinition } from "@trimtab/core/kinds";

type Crd = Pick<BodyOf<typeof CustomResourceDefinition>, "metadata" | "spec">;

/** Whether a CRD names a `defineConversion`, as opposed to none or to a webhook of someone else's. */
export function isOperatorConverted(crd: Crd | undefined): boolean {
  const { url, service } = crd?.spec?.conversion?.webhook?.clientConfig ?? {};
  return (url ?? service?.path)?.endsWith(`/convert/${crd?.metadata?.name}`) === true;
}

/** A CRD with the conversion that is registered. The CA bundle is left out, so an apply leaves it alone. */
export function withRegisteredConversion<T extends Crd>(crd: T, live: Crd | undefined): T {
  const webhook = live?.spec?.conversion?.webhook;
  if (!webhook) return crd;
  const { caBundle: _, ...clientConfig } = webhook.clientConfig ?? {};
  const conversion = { strategy: "Webhook", webhook: { ...webhook, clientConfig } };
  return { ...crd, spec: { ...crd.spec, conversion } };
}
