// Asks the API server's authorizer about each permission that `trimtab manifests` would grant.
import { describeDeployed } from "@trimtab/core/description";
import { SelfSubjectAccessReview, SelfSubjectReview } from "@trimtab/core/kinds";
import { ServiceAccount, SubjectAccessReview } from "@trimtab/core/kinds";
import { writeYaml } from "@trimtab/yaml";
import { describeSome } from "@trimtab/protocol/record";
import { forEachAtOnce } from "../../cluster/at-once.ts";
import { namespacesOf } from "../../cluster/objects.ts";
import { type Chain, failed, type Finding, passed, type Installation } from "../check.ts";
import { grantsOf, type Need, needsOf, type Subject } from "./needs.ts";

const AT_ONCE = 16;

/** The given ServiceAccount exists, and it or the current identity may do all that the operator does. */
export function examinePermissions(installation: Installation): Chain[] {
  const { serviceAccount: account, client, signal } = installation;
  const checks = [{ name: "permissions", run: () => checkPermissions(installation) }];
  if (account) {
    const { name, namespace } = account;
    const run = async () =>
      (await client.get(ServiceAccount, name, { namespace, signal }))
        ? passed("It exists.")
        : failed("It does not exist.", "Correct --service-account, or apply the manifests.");
    checks.unshift({ name: "account", run });
  }
  const who = account ? `the ServiceAccount ${account.namespace}/${account.name}` : "the current identity";
  return [{ name: "permissions", title: `Permissions of ${who}`, checks }];
}

async function checkPermissions(installation: Installation): Promise<Finding> {
  const { operator, client, fleet, serviceAccount, signal } = installation;
  const description = describeDeployed(operator);
  const account = { name: description.accountName, namespace: fleet.home };
  const grantee = {
    account,
    bind: await namespacesOf(client, operator, signal),
    shards: await fleet.expected(),
  };
  const needs = needsOf(description.rbac(grantee));
  const missing = await missingOf(installation, needs);
  if (missing.length === 0) {
    const hint = ` For the operator's own, add --service-account ${account.namespace}/${account.name}.`;
    return passed(`It has all ${needs.length} that are needed.${serviceAccount ? "" : hint}`);
  }
  const named = missing.map(
    ({ verb, resource, name, namespace }) =>
      `${verb} ${resource}${name ? ` ${name}` : ""}${namespace ? ` in ${namespace}` : ""}`,
  );
  return failed(
    `It lacks ${missing.length} of ${needs.length}: ${describeSome(named)}.`,
    "Apply what `trimtab manifests` generates, or the rules below. `--missing-rules` prints only them.",
    writeYaml(grantsOf(missing, await subjectOf(installation), account.name)),
  );
}

async function missingOf(installation: Installation, needs: readonly Need[]): Promise<Need[]> {
  const answers = new Map<string, Promise<boolean>>();
  const ask = (need: Need): Promise<boolean> => {
    const key = JSON.stringify(need);
    const answer = answers.get(key) ?? isAllowed(installation, need);
    answers.set(key, answer);
    return answer;
  };
  const missing = new Set<Need>();
  await forEachAtOnce(needs, AT_ONCE, async (need) => {
    // One answer for all namespaces spares a question for each.
    if (!(await ask({ ...need, namespace: undefined })) && !(await ask(need))) missing.add(need);
  });
  return needs.filter((need) => missing.has(need));
}

async function isAllowed(
  { client, serviceAccount: account, signal }: Installation,
  need: Need,
): Promise<boolean> {
  const [resource, subresource] = need.resource.split("/");
  const resourceAttributes = { ...need, resource, subresource };
  const identity = account && {
    user: `system:serviceaccount:${account.namespace}:${account.name}`,
    groups: ["system:serviceaccounts", `system:serviceaccounts:${account.namespace}`, "system:authenticated"],
  };
  const { status } = await (identity
    ? client.create(SubjectAccessReview, { spec: { ...identity, resourceAttributes } }, { signal })
    : client.create(SelfSubjectAccessReview, { spec: { resourceAttributes } }, { signal }));
  return status?.allowed === true;
}

async function subjectOf({ client, serviceAccount, signal }: Installation): Promise<Subject> {
  if (serviceAccount) return { kind: "ServiceAccount", ...serviceAccount };
  const { status } = await client.create(SelfSubjectReview, {}, { signal });
  return { kind: "User", apiGroup: "rbac.authorization.k8s.io", name: status?.userInfo?.username ?? "" };
}
