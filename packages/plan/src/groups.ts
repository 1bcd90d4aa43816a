// Puts together the objects to which the same would happen. No I/O.
import { type PlanGroup, type PlannedObject, type PlannedWrite, VERDICTS } from "@trimtab/protocol/plan";
import { isInventoryWrite, notableChanges } from "@trimtab/protocol/wording";
import type { Finding } from "./account.ts";
import { titleOf } from "./title.ts";

// With more ways than this to change the same fields, the values are each object's own, and no longer tell groups apart.
const MOST_VARIANTS = 3;

/** The groups, and the objects in their order. `kindsOf` gives the plural of a controller's kind. */
export function grouped(
  findings: readonly Finding[],
  kindsOf: (controller: string) => string,
): { groups: PlanGroup[]; objects: PlannedObject[] } {
  const sorted = findings.toSorted((left, right) => (nameOf(left) < nameOf(right) ? -1 : 1));
  const memberships = groupBy(sorted, (finding) => signatureOf(finding, false)).flatMap((alike) => {
    const variants = groupBy(alike, (finding) => signatureOf(finding, true));
    if (variants.length <= MOST_VARIANTS) return variants;
    const common = variants.filter(({ length }) => length > 1 && length * 10 >= alike.length);
    const rest = variants.filter((variant) => !common.includes(variant)).flat();
    return rest.length > 0 ? [...common, rest] : common;
  });
  const rank = ([first]: Finding[]): number => VERDICTS.indexOf(first?.verdicts[0] ?? "status");
  memberships.sort((left, right) => rank(left) - rank(right) || right.length - left.length);
  return {
    groups: memberships.map((members, group) => {
      const example = members[0] as Finding;
      const { controller, object } = example;
      const count = members.length;
      const title = titleOf(example, members);
      return {
        controller,
        kind: object.kind,
        kinds: kindsOf(controller),
        count,
        title,
        example: { ...example, group },
      };
    }),
    objects: memberships.flatMap((members, group) =>
      members.map((each) => ({
        ...each,
        writes: each.writes.map(brief),
        status: each.status.map(brief),
        group,
      })),
    ),
  };
}

function brief({ result: _result, body: _body, ...write }: PlannedWrite): PlannedWrite {
  return write;
}

function nameOf({ object }: Finding): string {
  return `${object.namespace ?? ""} ${object.name}`;
}

// What happens, with the object's own names taken out. Its status counts only if nothing else changes. How many
// writes its inventory takes is a matter of timing.
function signatureOf(finding: Finding, withValues: boolean): string {
  const { controller, handler, verdicts, writes, status, end, object } = finding;
  const own = [object.name, object.namespace ?? object.name].map((name) => name.replace(/[^\w-]/g, "\\$&"));
  const names = new RegExp(`(?<![a-z0-9])(${own.join("|")})(?![a-z0-9])`, "g");
  const anonymous = (value: unknown): string => JSON.stringify(value ?? null).replace(names, "*");
  const isStatus = verdicts[0] === "status";
  const shown = (isStatus ? status : writes.filter((write) => !isInventoryWrite(write))).map((write) => {
    const { effect, target, restarts, unjudged, error, source } = write;
    const changes = notableChanges(write).map(({ path, before, after }) =>
      isStatus
        ? path[1]
        : [path, withValues ? anonymous([before, after]) : [before === undefined, after === undefined]],
    );
    const values = withValues && anonymous([target.name, target.cluster, error?.message]);
    return JSON.stringify([
      effect,
      target.kind,
      target.cluster?.split("/")[0],
      restarts,
      !unjudged,
      source?.line,
      isStatus ? [...new Set(changes)] : changes,
      values,
    ]);
  });
  const ending = end && end.type !== "waiting" && [end.reason, withValues && anonymous(end.message)];
  // Writes that a handler makes side by side end in any order.
  return JSON.stringify([controller, handler, verdicts, shown.sort(), ending]);
}

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}
