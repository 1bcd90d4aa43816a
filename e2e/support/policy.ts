import { waitFor } from "@trimtab/testing";
import { onTestFinished } from "vitest";
import { plane } from "./plane.ts";

/**
 * Has an admission policy deny all that matches, until the test ends. A policy takes a moment to come into force, so
 * this waits until `probe`, a dry run, is denied.
 */
export async function deny(name: string, matchConstraints: object, probe: () => Promise<unknown>) {
  const typed = { apiVersion: "admissionregistration.k8s.io/v1", metadata: { name } };
  const items = [
    {
      ...typed,
      kind: "ValidatingAdmissionPolicy",
      spec: { matchConstraints, validations: [{ expression: "false" }] },
    },
    {
      ...typed,
      kind: "ValidatingAdmissionPolicyBinding",
      spec: { policyName: name, validationActions: ["Deny"] },
    },
  ];
  const input = { apiVersion: "v1", kind: "List", items };
  await plane.kubectl(["apply", "-f", "-"], { input });
  onTestFinished(async () => void (await plane.kubectl(["delete", "--wait=false", "-f", "-"], { input })));
  await waitFor(() =>
    probe().then(
      () => false,
      ({ code }) => code === 422,
    ),
  );
}
