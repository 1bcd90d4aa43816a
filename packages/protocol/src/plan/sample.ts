// Plans for the tests of everything that shows one.
import type { Plan, PlanGroup, PlannedObject, PlannedWrite } from "./plan.ts";

const NONE = { restart: 0, delete: 0, refused: 0, failing: 0, unplanned: 0, change: 0, status: 0 };

/** What happens to each object of a group. */
export type SampleGroup = Pick<PlanGroup, "count" | "title"> &
  Pick<PlannedObject, "verdicts"> &
  Partial<PlannedObject>;

/** A write that changes a StatefulSet's image. */
export function sampleWrite(fields: Partial<PlannedWrite> = {}, image = "postgres:16.2"): PlannedWrite {
  const metadata = { name: "db-0", namespace: "shop", annotations: { "trimtab.dev/applied": "new" } };
  return {
    call: "apply",
    verb: "apply",
    target: { apiVersion: "apps/v1", kind: "StatefulSet", namespace: "shop", name: "db-0" },
    outcome: "written",
    effect: "updated",
    source: { file: "/project/src/operator.ts", line: 31, column: 5 },
    changes: [
      { path: ["metadata", "annotations", "trimtab.dev/applied"], before: "old", after: "new" },
      { path: ["spec", "image"], before: "postgres:16.1", after: image },
    ],
    result: { metadata, spec: { image } },
    ...fields,
  };
}

/** A plan with these groups, and ten more objects to which nothing happens. */
export function samplePlan(samples: readonly SampleGroup[] = [], fields: Partial<Plan> = {}): Plan {
  const summary = { ...NONE, nothing: 10, total: 10 };
  const objects: PlannedObject[] = [];
  const groups = samples.map(({ count, title, ...rest }, group): PlanGroup => {
    const member = (): PlannedObject => ({
      controller: "databases",
      object: {
        apiVersion: "example.com/v1",
        kind: "Database",
        namespace: "shop",
        name: `db-${objects.length}`,
      },
      ...{ handler: "reconcile", writes: [], status: [], group },
      ...rest,
    });
    const example = member();
    const writes = example.writes.map(({ result, ...write }) => write);
    for (let index = 0; index < count; index++) objects.push({ ...member(), writes });
    for (const counted of [...rest.verdicts, "total" as const]) summary[counted] += count;
    return { controller: "databases", kind: "Database", kinds: "Databases", count, title, example };
  });
  return {
    ...{ format: "trimtab-plan", version: 1, operator: "postgres", time: 1_800_000_000_000 },
    ...{ server: "https://cluster.example:6443", context: "prod", folder: "/project", scope: {} },
    ...{ edits: [], summary, groups, objects, crds: [], pacing: [], unknowns: [] },
    ...fields,
  };
}
