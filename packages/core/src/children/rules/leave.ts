// Fields that an owner sets when it creates a child, and then leaves to someone else.
import { owns } from "../../cache/managed-fields.ts";
import { clone, resolvePath, setAt, valueAt } from "../../json/value.ts";
import type { KubeBody, KubeObject } from "../../resource/kind.ts";
import { applyEntry } from "./applied.ts";

/** The part of a body that stays ours. */
export function withoutLeft(body: KubeBody, leave: readonly string[] = []): KubeBody {
  if (leave.length === 0) return body;
  const rest = clone(body);
  for (const text of leave) setAt(rest, resolvePath(rest, text) ?? [], undefined);
  return rest;
}

/**
 * What to apply to an existing child. The server resets a field that its only manager stops sending, so until
 * someone takes it, its live value is sent. That is safe only with the version that it was read from.
 */
export function leaving(
  body: KubeBody,
  leave: readonly string[],
  live: KubeObject,
  manager: string,
): KubeBody {
  const sent = clone(body);
  const entry = applyEntry(live, manager);
  for (const text of leave) {
    const [declared, stored] = [resolvePath(sent, text), resolvePath(live, text)];
    if (entry && stored && owns(entry, live, stored)) {
      // A position in the live list means nothing in ours.
      const path = declared ?? (stored.every((step) => typeof step === "string") ? stored : []);
      setAt(sent, path, valueAt(live, stored));
      setAt(sent, ["metadata", "resourceVersion"], live.metadata.resourceVersion);
    } else if (declared && stored) {
      setAt(sent, declared, undefined);
    }
  }
  return sent;
}
