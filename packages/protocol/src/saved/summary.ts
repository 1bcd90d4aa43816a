import { describeObject, type RecordedWrite } from "../record/index.ts";

/**
 * A handler's write in a few words: `apply ConfigMap shop/home`, `client.patch Deployment shop/home scale`.
 * Generated tests hold these words, so they may never change.
 */
export function summaryOf({ call, verb, target }: Pick<RecordedWrite, "call" | "verb" | "target">): string {
  const part = verb === "exec" || verb === "portForward" ? undefined : target.subresource;
  return [call === "client" ? `client.${verb}` : call, describeObject(target), part]
    .filter(Boolean)
    .join(" ");
}
