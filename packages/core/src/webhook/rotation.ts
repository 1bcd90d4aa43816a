// When to make which certificate. No I/O. An authority is trusted for a while before it signs anything that is
// served, and for a while after, so that no API server and no replica is ever caught between the two.

/** Times are in milliseconds since 1970. */
export interface Standing {
  readonly now: number;
  /** Of a serving certificate. */
  readonly lifetime: number;
  /** How many authorities are trusted. */
  readonly trusted: number;
  /** The newest, if we have its key. `registeredFor`: how long the API server has been told to trust it. */
  readonly authority?: { readonly expires: number; readonly registeredFor: number } | undefined;
  /** Absent unless it is for our host, has its key, and comes from a trusted authority. */
  readonly serving?:
    { readonly expires: number; readonly byNewest: boolean; readonly heldFor: number } | undefined;
}

/** The one thing to do next. */
export type RotationStep = "add-authority" | "issue" | "retire-authorities";

/** An authority lasts this many serving certificates. */
export const AUTHORITY_LIFETIMES = 4;

/** How long every API server may take to learn of a new authority. */
export function settlingTime(lifetime: number): number {
  return Math.min(60_000, lifetime / 6);
}

/** What is due, if anything. Each is renewed when a third of its life is left. */
export function nextStep({ now, lifetime, trusted, authority, serving }: Standing): RotationStep | undefined {
  if (!authority || authority.expires - now < (lifetime * AUTHORITY_LIFETIMES) / 3) return "add-authority";
  // With nothing that works, there is nothing to be careful of.
  if (!serving || serving.expires <= now) return "issue";
  if (!serving.byNewest) return authority.registeredFor >= settlingTime(lifetime) ? "issue" : undefined;
  if (serving.expires - now < lifetime / 3) return "issue";
  // A replica that cannot reach the API server still serves the certificate before this one.
  return trusted > 1 && serving.heldFor >= Math.min(3_600_000, lifetime / 3)
    ? "retire-authorities"
    : undefined;
}
