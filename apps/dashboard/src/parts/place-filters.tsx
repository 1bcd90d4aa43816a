import { useSession } from "../live/hooks.ts";
import type { Query } from "../route.ts";
import { Choice } from "./filters.tsx";

const MOST_NAMESPACES = 300;

/** The filters by controller and namespace. */
export function PlaceFilters({ query, onChange }: { query: Query; onChange: (change: Query) => void }) {
  const { mirror } = useSession();
  const namespaces = new Set<string>();
  for (const { object } of mirror.objects.values()) {
    if (object.namespace && namespaces.size < MOST_NAMESPACES) namespaces.add(object.namespace);
  }
  const controllers = mirror.operator?.controllers.map(({ name }) => name) ?? [];
  return (
    <>
      <Choice
        label="Controller"
        value={query.controller}
        options={controllers}
        onChange={(controller) => onChange({ controller })}
      />
      <Choice
        label="Namespace"
        value={query.namespace}
        options={[...namespaces].sort()}
        onChange={(namespace) => onChange({ namespace })}
      />
    </>
  );
}
