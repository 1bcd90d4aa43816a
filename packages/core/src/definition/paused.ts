// Whether an object is paused, and why. No I/O.
import { PAUSED_ANNOTATION } from "./identity.ts";

interface Annotated {
  readonly metadata: { readonly annotations?: Readonly<Record<string, string>> | undefined };
}

/** What {@link pauseOf} answers for a pause that gives no reason. */
export const NO_REASON = "true";

/**
 * The reason for which an object is paused, or {@link NO_REASON}, or `undefined` if it is not paused. It is never empty.
 * Only `false` does not pause. An empty value does, since someone who has left out the reason still expects a pause.
 */
export function pauseOf({ metadata }: Annotated): string | undefined {
  const value = metadata.annotations?.[PAUSED_ANNOTATION]?.trim();
  if (value === undefined || /^false$/i.test(value)) return undefined;
  return /^(true)?$/i.test(value) ? NO_REASON : value;
}

/** The annotation's value that pauses for a reason, if one is given. */
export function pauseFor(reason: string | undefined): string {
  const pause = pauseOf({ metadata: { annotations: { [PAUSED_ANNOTATION]: reason ?? "" } } });
  if (pause !== undefined) return pause;
  throw new TypeError(`The reason "false" would mean that the object is not paused. Give other words.`);
}
