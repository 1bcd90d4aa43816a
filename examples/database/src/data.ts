import { randomBytes } from "node:crypto";
import { type Context, isReady, readiness } from "trimtab";
import { Job, PersistentVolumeClaim, Secret, StatefulSet } from "trimtab/kinds";
import { claim, job } from "./children.ts";
import type { Database } from "./kinds.ts";
import { dump, INITIALIZE } from "./postgres.ts";

export const DATA_KINDS = [Job, PersistentVolumeClaim, Secret, StatefulSet];
type Ctx = Context<typeof Database, (typeof DATA_KINDS)[number]>;

/** Makes the password and the first server's data, once. Gives a wait until they exist. */
export async function initialize(database: Database, hasData: boolean, ctx: Ctx) {
  const { name } = database.metadata;
  if (hasData && !(await ctx.get(Secret, name))) return ctx.wait("NoPassword", `Restore the Secret ${name}`);
  const stringData = { password: randomBytes(24).toString("base64url") };
  await ctx.apply(Secret, { metadata: { name }, stringData }, { once: true, keep: true });
  if (await ctx.get(StatefulSet, name)) return;

  const metadata = { name: `data-${name}-0`, labels: { database: name } };
  await ctx.apply(PersistentVolumeClaim, { metadata, spec: claim(database) });
  const spec = job(database, metadata.name, INITIALIZE);
  const first = await ctx.apply(Job, { metadata: { name: `${name}-init` }, spec }, { recreate: true });
  if (!isReady(first)) return ctx.wait("Initializing", `Job ${name}-init: ${readiness(first).message}`);
}

/** Each Job's label says when it was due, so a restart of the operator repeats none. */
export async function backUp(database: Database, ctx: Ctx): Promise<void> {
  if (!database.spec.backup) return;
  const { periodSeconds, keep } = database.spec.backup;
  const now = Math.floor(ctx.now().getTime() / 1000);
  const due = now - (now % periodSeconds);
  ctx.requeueAfter({ seconds: due + periodSeconds - now });

  const name = `${database.metadata.name}-backup`;
  await ctx.apply(PersistentVolumeClaim, { metadata: { name }, spec: claim(database) });
  const dueOf = ({ metadata }: Job) => Number(metadata.labels?.due ?? -1);
  const jobs = (await ctx.children(Job)).filter((it) => dueOf(it) >= 0).sort((a, b) => dueOf(b) - dueOf(a));
  if (jobs.some((it) => readiness(it).state === "progressing")) return;
  for (const old of jobs.slice(keep)) await ctx.delete(Job, old.metadata.name);
  if (jobs.some((it) => dueOf(it) >= due)) return;
  const metadata = { generateName: `${name}-`, labels: { due: String(due) } };
  await ctx.create(Job, { metadata, spec: job(database, name, dump(keep)) });
}
