// Between the calls of `defineResource` in a text and what evaluating it gave.
import { readFile } from "node:fs/promises";
import type { Crd } from "@trimtab/crd/input";
import { resourcesIn, type ResourceSite } from "@trimtab/crd/syntax";

const LONGEST_MODULE = 5_000_000;

/** The resources in a text, or `undefined` while it is half typed. */
export function sitesIn(text: string): ResourceSite[] | undefined {
  try {
    return text.length <= LONGEST_MODULE && text.includes("defineResource") ? resourcesIn(text) : [];
  } catch {
    return undefined;
  }
}

/** The resources in a file as it is saved. One that is gone has none. */
export async function savedSites(file: string): Promise<ResourceSite[] | undefined> {
  return sitesIn(await readFile(file, "utf8").catch(() => ""));
}

/** The call that made a CRD. There is none if the module only passes it on. */
export function siteOf(crd: Crd, sites: readonly ResourceSite[]): ResourceSite | undefined {
  const { kind } = crd.spec.names;
  const named = sites.filter((site) => site.kind === kind);
  const computed = sites.filter((site) => site.kind === undefined);
  const own = named.find(({ group }) => group === crd.spec.group) ?? named[0];
  return own ?? computed.find(({ identifier }) => identifier === kind) ?? computed[0];
}
