// The cluster's CRDs against the code's.
import { equal, isJsonObject, member } from "@trimtab/core/json";
import { CustomResourceDefinition } from "@trimtab/core/kinds";
import { diffCrd } from "@trimtab/crd/diff";
import type { Crd } from "@trimtab/crd/input";
import { isEstablished } from "@trimtab/crd/served";
import { describeSome } from "@trimtab/protocol/record";
import { deployedCrdsOf } from "../project/crds.ts";
import { type Chain, failed, type Finding, passed, type Installation } from "./check.ts";

interface Pair {
  readonly name: string;
  readonly code: ReturnType<typeof deployedCrdsOf>[number];
  readonly live: CustomResourceDefinition | undefined;
}

// The server leaves out empty values, except where an empty one means something.
const KEPT_WHEN_EMPTY =
  /^(default|example|status|additionalProperties|items|(min|max)(imum|Length|Items|Properties))$/;

/** Each CRD is installed, is as the code has it, and stores no version that the code lacks. */
export function examineCrds({ operator, client, namespace, signal }: Installation): Chain[] {
  const crds = deployedCrdsOf(operator, namespace);
  if (crds.length === 0) return [];
  let pairs: Promise<Pair[]> | undefined;
  const read = async (code: Pair["code"]): Promise<Pair> => {
    const { name } = code.metadata;
    return { name, code, live: await client.get(CustomResourceDefinition, name, { signal }) };
  };
  // A version must be migrated before the CRD that drops it can be installed, so `stored` comes first.
  const checks = Object.entries({ installed: checkInstalled, stored: checkStored, schema: checkSchema }).map(
    ([name, check]) => ({ name, run: async () => check(await (pairs ??= Promise.all(crds.map(read)))) }),
  );
  return [{ name: "crds", title: "CRDs", checks }];
}

function checkInstalled(pairs: readonly Pair[]): Finding {
  const missing = pairs.filter(({ live }) => !live).map(({ name }) => name);
  if (missing.length > 0) return failed(`Not installed: ${describeSome(missing)}.`, "Run `trimtab install`.");
  for (const { name, live } of pairs) {
    const describe = `Its conditions say why: kubectl describe crd ${name}`;
    if (live?.metadata.deletionTimestamp) return failed(`${name} is being deleted.`, describe);
    if (!live || !isEstablished(live)) return failed(`${name} is not served.`, describe);
  }
  return passed(`${describeSome(pairs.map(({ name }) => name))}.`);
}

function checkStored(pairs: readonly Pair[]): Finding {
  const notes: string[] = [];
  for (const { name, code, live } of pairs) {
    const stored = live?.status?.storedVersions ?? [];
    const lost = stored.filter((version) => !code.spec.versions.some((each) => each.name === version));
    if (lost.length > 0) {
      return failed(
        `${name} may have objects stored in ${lost.join(", ")}, which the code does not define.`,
        "Deploy a release that has the old and the new version, and run `trimtab migrate` with it.",
      );
    }
    if (stored.length > 1) notes.push(`${name} is stored in ${stored.join(" and ")}.`);
  }
  if (notes.length === 0) return passed("Each is stored in one version.");
  return passed(`${notes.join(" ")} Run \`trimtab migrate\` before you remove a version.`);
}

function checkSchema(pairs: readonly Pair[]): Finding {
  // The conversion is the operator's to write, and is checked with the webhooks.
  const without = (spec: object | undefined) => ({ ...spec, conversion: undefined });
  for (const { name, code, live } of pairs) {
    const paths = [...differences(without(live?.spec), without(code.spec), "spec")];
    if (paths.length === 0) continue;
    const breaking = diffCrd(live as Crd, code as Crd).find(({ severity }) => severity === "error");
    return failed(
      `${name} differs from the code at ${describeSome(paths, 3)}.`,
      breaking
        ? `Check that this is the release that is deployed. Installing it would be a breaking change: ${breaking.message}`
        : "Run `trimtab install`, or apply the manifests.",
    );
  }
  return passed("Each is as the code defines it.");
}

function* differences(live: unknown, code: unknown, path: string): Generator<string> {
  if (Array.isArray(live) && Array.isArray(code) && live.length === code.length) {
    for (const [index, item] of code.entries()) yield* differences(live[index], item, `${path}[${index}]`);
  } else if (isJsonObject(live) && isJsonObject(code)) {
    for (const key of new Set([...Object.keys(code), ...Object.keys(live)])) {
      const [has, wants] = [member(live, key), member(code, key)];
      const isEmpty = [false, "", 0, [], {}].some((empty) => equal(empty, wants));
      if (has === undefined && isEmpty && !KEPT_WHEN_EMPTY.test(key)) continue;
      yield* differences(has, wants, `${path}.${key}`);
    }
  } else if (!equal(live, code)) yield path;
}
