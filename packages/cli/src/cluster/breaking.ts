// Keeps a CRD that is in use from being replaced by one that would break it.
import type { Client, Resource } from "@trimtab/core";
import { CustomResourceDefinition } from "@trimtab/core/kinds";
import { diffCrd } from "@trimtab/crd/diff";
import type { Crd } from "@trimtab/crd/input";
import { Failure } from "../failure.ts";
import { styled, tell } from "../terminal/output.ts";
import { orFailure } from "./connect.ts";

/** Tells what would change for the worse, and unless forced refuses what would break. Gives the CRDs as they are. */
export async function checkAgainstCluster(
  client: Client,
  crds: readonly ReturnType<Resource["crd"]>[],
  { force = false } = {},
) {
  const stored = await Promise.all(
    crds.map(({ metadata }) => orFailure(client.get(CustomResourceDefinition, metadata.name))),
  );
  const changes = crds.flatMap((crd, index) =>
    stored[index] ? diffCrd(stored[index] as Crd, crd as Crd) : [],
  );
  for (const { severity, message } of changes) {
    tell([severity === "error" ? styled("red", "breaking: ") : styled("yellow", "warning: "), message]);
  }
  if (force || changes.every(({ severity }) => severity !== "error")) return stored;
  throw new Failure(
    "Nothing was installed, because that would break stored objects or clients.",
    "Keep what the cluster's CRD has, and make the change in a new version.",
    "`trimtab install --force` skips this check. What objects hold in a removed field is then lost for good.",
  );
}
