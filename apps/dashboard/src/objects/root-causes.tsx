import type { Explanation, Inquiry } from "@trimtab/protocol";
import { describeRootCause } from "@trimtab/protocol/wording";
import { useAnswer } from "../live/hooks.ts";

// Each answer costs the API server a few reads.
const INTERVAL = 4000;

/** What the cluster says of an object now. Nothing is asked without an inquiry, and a failure leaves no old answer. */
export function useExplanation(inquiry: Inquiry | undefined, revision?: unknown): Explanation | undefined {
  const { value, error } = useAnswer("explain", inquiry, { every: INTERVAL, revision });
  return error ? undefined : value;
}

/** What explains an object's state, in the words of `trimtab why`, as seen from its namespace. */
export function RootCauses({ of, from }: { of: Explanation | undefined; from: string | undefined }) {
  if (!of?.causes.length) return null;
  return (
    <div className="root-causes" role="group" aria-label="Root cause">
      {of.causes.map((cause, index) => (
        <div key={index}>
          <p>
            <strong>Root cause</strong> {describeRootCause(cause, from)}
          </p>
          {cause.fix && (
            <p className="fix">
              <strong>Fix</strong> {cause.fix}
            </p>
          )}
        </div>
      ))}
    </div>
  );
}
