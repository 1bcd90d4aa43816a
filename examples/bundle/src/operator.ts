import { createOperator, defineController, defineResource, k8s, readiness, TerminalError, z } from "trimtab";

/** Any manifests, and the cluster that they belong in. */
export const Bundle = defineResource({
  group: "example.com",
  version: "v1",
  kind: "Bundle",
  spec: z
    .object({
      manifests: z.array(z.looseObject({})).optional().describe("The objects to apply."),
      yaml: z.string().optional().describe("The same as text, such as a rendered Helm chart."),
      kubeconfigSecret: z
        .string()
        .min(1)
        .max(253)
        .optional()
        .describe(
          "A Secret with another cluster's kubeconfig under the key value. By default, this cluster.",
        ),
      wait: z.boolean().default(false).describe("Whether the Bundle is ready only once all its objects are."),
    })
    // A spec that has lost its manifests by mistake must not prune everything.
    .check(k8s.rule("has(self.manifests) != has(self.yaml)", { message: "needs either manifests or yaml" })),
  status: z.object({ objects: z.int().min(0).describe("How many objects were applied.") }),
  columns: [
    { name: "Cluster", jsonPath: ".spec.kubeconfigSecret" },
    { name: "Objects", jsonPath: ".status.objects" },
  ],
});

/** Whose rights count in this cluster. If a spec could choose, it could name a mightier account, or the operator's. */
export const TENANT = "deployer";

// It owns no kind, so the operator itself may apply none.
const bundles = defineController(Bundle, {
  clusters: true,
  async reconcile({ spec }, ctx) {
    const secret = spec.kubeconfigSecret;
    const target = await ctx.cluster(secret ? { secret } : { serviceAccount: TENANT });
    const children = await target.applyAll(spec.yaml ?? spec.manifests ?? []);
    await target.prune();
    ctx.setStatus({ objects: children.length });
    if (!spec.wait) return;

    const verdicts = children.map((child) => {
      const { state, reason, message } = readiness(child);
      return { state, reason, message: `${child.kind} ${child.metadata.name}: ${message}` };
    });
    const failed = verdicts.find(({ state }) => state === "failed");
    if (failed) throw new TerminalError(failed.message, { reason: failed.reason });
    const late = verdicts.find(({ state }) => state !== "ready");
    if (late) return ctx.wait(late.reason, late.message);
  },
});

export default createOperator({ name: "bundle", controllers: [bundles], installCrds: true });
