// How objects are converted between a CRD's versions.
import type { Path } from "../finding/index.ts";
import { NAMES } from "../grammar/index.ts";
import type { Crd } from "../input/index.ts";
import { checkLabel } from "./names.ts";
import { checkChoice, quote, repeatsIn, type Report } from "./report.ts";

interface Service {
  readonly namespace: string;
  readonly name: string;
  readonly path?: string;
  readonly port?: number;
}

interface Webhook {
  readonly clientConfig?: { readonly url?: string; readonly service?: Service };
  readonly conversionReviewVersions?: readonly string[];
}

const CODE = "bad-conversion";
const WEBHOOK = ["spec", "conversion", "webhook"];
const CLIENT = [...WEBHOOK, "clientConfig"];

/** Checks `spec.conversion`. */
export function checkConversion({ spec: { conversion } }: Crd, report: Report): void {
  if (!conversion) return;
  checkChoice(report, CODE, ["spec", "conversion", "strategy"], conversion.strategy, ["None", "Webhook"]);
  const { clientConfig, conversionReviewVersions: versions = [] } = (conversion.webhook ?? {}) as Webhook;
  if (conversion.strategy !== "Webhook") {
    if (clientConfig || versions.length > 0) {
      report.error(
        CODE,
        WEBHOOK,
        "A webhook needs strategy: Webhook. Set that, or remove the webhook.",
        true,
      );
    }
    return;
  }

  const { url, service } = clientConfig ?? {};
  if ((url === undefined) === (service === undefined)) {
    report.error(CODE, CLIENT, "webhook.clientConfig needs either url or service, and not both.", true);
  } else if (url !== undefined && !isWebhookUrl(url)) {
    report.error(
      CODE,
      [...CLIENT, "url"],
      "Write the URL as https://HOST/PATH, with no user, query or fragment.",
    );
  } else if (service) {
    checkService(service, report);
  }

  const at = (...steps: Path): Path => [...WEBHOOK, "conversionReviewVersions", ...steps];
  versions.forEach((version, index) => checkLabel(report, at(index), version));
  for (const index of repeatsIn(versions)) report.error(CODE, at(index), "This version is listed twice.");
  if (!versions.includes("v1") && !versions.includes("v1beta1")) {
    report.error(CODE, at(), "webhook.conversionReviewVersions must include v1 or v1beta1.");
  }
}

function isWebhookUrl(url: string): boolean {
  const isMalformed = /\p{Cc}|%(?![\da-f]{2})/iu.test(url);
  return !isMalformed && /^https:\/\/(\[[^\]/]+\]|[^\s/?#@:]+)(:\d*)?(\/[^?#]*)?\??#?$/i.test(url);
}

function checkService(service: Service, report: Report): void {
  const at = (field: string): Path => [...CLIENT, "service", field];
  for (const field of ["namespace", "name"] as const) {
    if (service[field] === "") report.error(CODE, at(field), `The webhook's service needs a ${field}.`);
  }
  const { port = 443, path = "/" } = service;
  if (port < 1 || port > 65_535) report.error(CODE, at("port"), "A port is from 1 to 65535.");
  const parts = path.slice(1).replace(/\/$/, "").split("/");
  if (path !== "/" && !(path.startsWith("/") && parts.every(NAMES.dns1123Subdomain.fits))) {
    const fix = "Start it with a slash, and use lower-case letters, digits, dashes and dots in each part.";
    report.error(CODE, at("path"), `${quote(path)} is not a valid path. ${fix}`);
  }
}
