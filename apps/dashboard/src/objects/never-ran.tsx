import type { Explanation } from "@trimtab/protocol";
import { FileQuestion } from "lucide-react";
import { useSession } from "../live/hooks.ts";
import { Notice } from "../parts/layout.tsx";
import { IfLive } from "../parts/unknown.tsx";
import { objectsHref, type ObjectPlace } from "../route.ts";
import { RootCauses, useExplanation } from "./root-causes.tsx";

const PRESENCES: Record<Explanation["presence"], string> = {
  selected: "It exists, and appears here with its first run.",
  "left-out": "It exists, and is left out.",
  absent: "The API server has no such object.",
  unknown: "The operator cannot read it.",
};

/** The page of an object that the controller does not have, which says why. */
export function NeverRan({ place: { controller, namespace, name } }: { place: ObjectPlace }) {
  const { mirror, liveness } = useSession();
  const isKnown = mirror.operator?.controllers.some((it) => it.name === controller);
  const isAsked = isKnown && liveness.outages.length === 0;
  const explanation = useExplanation(isAsked ? { controller, namespace, name } : undefined);
  const path = namespace ? `${namespace}/${name}` : name;
  return (
    <IfLive otherwise={`Nothing is known of ${path}`}>
      <Notice icon={FileQuestion} title={`The ${controller} controller has not run ${path}`}>
        {!isKnown && <p>The operator has no controller of that name.</p>}
        {explanation && <p>{PRESENCES[explanation.presence]}</p>}
        <RootCauses of={explanation} from={namespace} />
        <p>
          <a href={objectsHref()}>See all objects</a>
        </p>
      </Notice>
    </IfLive>
  );
}
