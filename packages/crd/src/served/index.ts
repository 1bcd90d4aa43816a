// Whether a CRD that was applied is ready for use, for all that wait for one.

/** What matters here of a CRD as the API server has it. */
export interface LiveCrd {
  readonly spec: { readonly versions: readonly { readonly name: string; readonly served: boolean }[] };
  readonly status?: {
    readonly conditions?: readonly { readonly type: string; readonly status: string }[] | null;
  };
}

/** Whether the API server says that it serves a CRD. */
export function isEstablished({ status }: LiveCrd): boolean {
  return status?.conditions?.some((it) => it.type === "Established" && it.status === "True") ?? false;
}

/** Whether it does so in fact. The condition comes a moment before each version `answers`. */
export async function isServed(
  crd: LiveCrd,
  answers: (version: string) => Promise<boolean>,
): Promise<boolean> {
  if (!isEstablished(crd)) return false;
  for (const { name, served } of crd.spec.versions) if (served && !(await answers(name))) return false;
  return true;
}
