import type { ObjectDetail, ObjectState } from "@trimtab/protocol";
import { useMemo } from "react";
import { type Answer, useAnswer, useSession } from "../live/hooks.ts";
import type { ObjectPlace } from "../route.ts";

// A change that causes no run changes no row either.
const REFRESH_INTERVAL = 2000;

/** All that is known of an object. The value is `null` if the operator has answered that it has no such object. */
export function useDetail({ controller, namespace, name }: ObjectPlace): Answer<ObjectDetail | null> {
  const { mirror, liveness } = useSession();
  const row = useMemo(() => {
    let found: ObjectState | undefined;
    for (const it of mirror.objects.values()) {
      const isNamed = it.object.name === name && it.object.namespace === namespace;
      if (isNamed && it.controller === controller && (!found || it.asOf === undefined)) found = it;
    }
    return found;
  }, [mirror, mirror.version, controller, namespace, name]);
  const answer = useAnswer(
    "object",
    { controller, namespace, name },
    { revision: row, every: REFRESH_INTERVAL },
  );
  const told = answer.value?.objects[0];

  // The row is followed and marked when it is old. The answer may date from before an outage, or never come.
  if (row) {
    const same = told?.object.uid === row.object.uid ? told : undefined;
    const { snapshot, status, related = [], ignored = [] } = same ?? {};
    if (!answer.value && !answer.error && liveness.outages.length === 0) return {};
    return { value: { ...row, gone: false, snapshot, status, related, ignored } };
  }
  if (told) return { value: { ...told, asOf: told.asOf ?? liveness.asOf } };
  return answer.value ? { value: null } : { ...answer, value: undefined };
}
