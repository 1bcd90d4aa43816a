import { createOperator, defineController, defineResource, k8s, z } from "trimtab";
import { Secret } from "trimtab/kinds";
import { Provider, type RecordFields, type StoredRecord } from "./provider.ts";

/** One record in an outside DNS service. */
export const DnsRecord = defineResource({
  group: "example.com",
  version: "v1",
  kind: "DnsRecord",
  spec: z.object({
    name: z.string().min(1).max(253).describe("The name to answer for."),
    type: z.enum(["A", "AAAA", "CNAME", "TXT"]).default("A"),
    value: z.string().min(1).max(2048).describe("The answer."),
    ttl: z.int32().min(1).default(300).describe("How many seconds resolvers may keep the answer."),
    // Another Secret could open another account, and the record in the first would be lost from sight.
    credentialsSecret: z.string().min(1).max(253).check(k8s.immutable()).describe("A Secret with a token."),
    pollSeconds: z.int32().min(1).default(60).describe("How often to look for changes made at the service."),
  }),
  status: z.object({ id: z.string().describe("The record's id at the service.") }),
  columns: [
    { name: "Value", jsonPath: ".spec.value" },
    { name: "Id", jsonPath: ".status.id" },
  ],
});

const SOON = { retryAfter: { seconds: 1 } };

const records = defineController(DnsRecord, {
  // A hold is a finalizer on the Secret, and so a write.
  writes: [Secret],

  async reconcile({ metadata: { uid }, spec, status }, ctx) {
    // Held, so that finalize still has it when the whole namespace is deleted.
    const token = tokenIn(await ctx.get(Secret, spec.credentialsSecret, { hold: true }));
    if (!token)
      return ctx.wait("NoCredentials", `Secret ${spec.credentialsSecret} must exist and have a token`);
    // A plan shows what would happen in the cluster, and must not reach the service.
    if (ctx.dryRun) return;
    const provider = new Provider(token, ctx.signal);

    const wanted: RecordFields = {
      name: spec.name,
      type: spec.type,
      value: spec.value,
      ttl: spec.ttl,
      tag: uid,
    };
    const found = await recordsOf(provider, uid, status?.id);
    const [existing, ...doubles] = found.filter(({ state }) => state === "active");
    if (!existing && found.length > 0) {
      return ctx.wait(
        "Replacing",
        "The record was deleted at the service, and is made again once it is gone",
        SOON,
      );
    }

    const record = existing ?? (await provider.create(wanted));
    await ctx.saveStatus({ id: record.id });
    // A create that timed out can still be carried out, after the next one.
    for (const double of doubles) await provider.delete(double.id);

    const changed = (Object.keys(wanted) as (keyof RecordFields)[]).filter(
      (key) => record[key] !== wanted[key],
    );
    if (changed.length > 0) {
      await provider.update(record.id, wanted);
      ctx.event("Updated", `Set the record's ${changed.join(", ")}`);
    }
    // The service has no watch.
    ctx.requeueAfter({ seconds: spec.pollSeconds });
  },

  async finalize({ metadata: { uid }, spec, status }, ctx) {
    const secret = spec?.credentialsSecret ? await ctx.get(Secret, spec.credentialsSecret) : undefined;
    // The Secret is held before any record is made. If it is not there, none was.
    if (!secret && !status?.id) return;
    const token = tokenIn(secret);
    if (!token)
      return ctx.wait("NoCredentials", `Secret ${spec?.credentialsSecret} must exist and have a token`);
    if (ctx.dryRun) return ctx.wait("Deleting", "The record would be deleted at the service");
    const provider = new Provider(token, ctx.signal);

    const left = await recordsOf(provider, uid, status?.id);
    for (const { id, state } of left) if (state === "active") await provider.delete(id);
    if (left.length > 0) return ctx.wait("Deleting", "The service is deleting the record", SOON);
  },
});

export default createOperator({ name: "dns", controllers: [records], installCrds: true });

function tokenIn(secret: Secret | undefined): string {
  return Buffer.from(secret?.data?.token ?? "", "base64")
    .toString()
    .trim();
}

/**
 * An object's records, the one with the saved id first. The id finds a record whatever was done to it. The tag
 * finds one whose id was never saved, because the operator died or the answer to its creation was lost.
 */
async function recordsOf(provider: Provider, uid: string, id: string | undefined): Promise<StoredRecord[]> {
  const saved = id ? await provider.get(id) : undefined;
  const others = (await provider.find(uid)).filter((record) => record.id !== saved?.id);
  return saved ? [saved, ...others] : others;
}
