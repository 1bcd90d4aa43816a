// Registers a CRD as it is written. client-node's models would drop `enum`, `default` and `x-kubernetes-…`.
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { V1CustomResourceDefinitionVersion } from "@kubernetes/client-node";
import { ApiError, type Client } from "@trimtab/core";
import { CustomResourceDefinition } from "@trimtab/core/kinds";
import { readObjects } from "@trimtab/crd/input";
import { isEstablished } from "@trimtab/crd/served";
import type { OperatorLogger } from "./options.ts";

const ESTABLISHING = 10_000;

/** A CRD that exists is left as it is. */
export async function registerCrd(client: Client, file: string, logger: OperatorLogger) {
  const crd = await readCrd(file);
  const { name } = crd.metadata;
  try {
    await client.create(CustomResourceDefinition, crd, { fieldValidation: "Ignore" });
    logger.info(`registered custom resource definition '${name}'`);
    await established(client, name);
  } catch (error) {
    if (!(error instanceof ApiError) || error.reason !== "AlreadyExists") throw error;
  }
  const { group, versions, names } = crd.spec;
  return { group, versions: versions as V1CustomResourceDefinitionVersion[], plural: names.plural };
}

async function readCrd(file: string): Promise<CustomResourceDefinition> {
  const refuse = (problem: string, cause?: unknown) =>
    new Error(`Cannot register the CRD in ${file}: ${problem}`, { cause });
  const objects = await readFile(file)
    .then((bytes) => readObjects(bytes).map(({ value }) => value))
    .catch((error: Error) => Promise.reject(refuse(error.message, error)));
  const [crd] = objects;
  if (objects.length !== 1 || crd?.kind !== "CustomResourceDefinition") {
    throw refuse("it must hold one CustomResourceDefinition, and nothing else.");
  }
  if (crd.apiVersion !== CustomResourceDefinition.apiVersion) {
    throw refuse(`Kubernetes serves only ${CustomResourceDefinition.apiVersion}. Rewrite it in that.`);
  }
  return crd as unknown as CustomResourceDefinition;
}

// Only so that the first watch need not fail. The operator may lack the permission to ask, and a watch waits anyway.
async function established(client: Client, name: string): Promise<void> {
  for (const deadline = Date.now() + ESTABLISHING; Date.now() < deadline; await sleep(50)) {
    const crd = await client.get(CustomResourceDefinition, name).catch(() => undefined);
    if (!crd || isEstablished(crd)) return;
  }
}
