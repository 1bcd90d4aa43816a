import { isReady, readiness, type Kind } from "@trimtab/core";
import * as kinds from "@trimtab/core/kinds";
import { expect, test } from "vitest";
import { SHORT_NAMES } from "../../packages/core/src/kinds/short-names.ts";
import { plane } from "../support/plane.ts";

const discover = async (path: string) => JSON.parse(await plane.kubectl(["get", "--raw", path]));
const line = ({ apiVersion, kind, plural, scope }: Pick<Kind, "apiVersion" | "kind" | "plural" | "scope">) =>
  `${apiVersion} ${kind} ${plural} ${scope}`;

test("trimtab/kinds holds exactly the stable kinds that the server has built in", async () => {
  // Other tests add groups through CRDs. The server marks the APIServices of its own groups.
  const services = await plane.client.list(kinds.APIService);
  const builtIn = new Set(
    services
      .filter(({ metadata }) => metadata.labels?.["kube-aggregator.kubernetes.io/automanaged"] === "onstart")
      .map(({ spec }) => spec?.group),
  ).add("apiregistration.k8s.io");
  const { groups } = await discover("/apis");
  const apiVersions: string[] = groups
    .filter((group: { name: string }) => builtIn.has(group.name))
    .map((group: { preferredVersion: { groupVersion: string } }) => group.preferredVersion.groupVersion)
    .filter((apiVersion: string) => /\/v\d+$/.test(apiVersion));

  const served: string[] = [];
  for (const apiVersion of ["v1", ...apiVersions]) {
    const { resources } = await discover(apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`);
    for (const { name, kind, namespaced, shortNames } of resources) {
      if (name.includes("/")) continue;
      const group = apiVersion === "v1" ? "" : `.${apiVersion.split("/")[0]}`;
      expect(SHORT_NAMES.get(name + group), name).toEqual(shortNames);
      served.push(line({ apiVersion, kind, plural: name, scope: namespaced ? "Namespaced" : "Cluster" }));
    }
  }
  expect(Object.values(kinds).map(line).sort()).toEqual(served.sort());
});

test("a Deployment is ready once it has rolled out, and not while its status lags a new spec", async () => {
  const namespace = await plane.namespace();
  const labels = { app: "web" };
  const apply = (replicas: number) =>
    plane.client.apply(kinds.Deployment, {
      metadata: { name: "web", namespace },
      spec: {
        replicas,
        selector: { matchLabels: labels },
        template: {
          metadata: { labels },
          spec: { containers: [{ name: "web", image: "web", resources: { limits: { cpu: 1 } } }] },
        },
      },
    });

  expect(readiness(await apply(1))).toMatchObject({ state: "progressing", reason: "NotObserved" });
  await plane.waitFor(kinds.Deployment, "web", { namespace, until: isReady });
  expect(isReady(await apply(2))).toBe(false);
  const scaled = await plane.waitFor(kinds.Deployment, "web", { namespace, until: isReady });
  expect(scaled.status?.availableReplicas).toBe(2);
});
