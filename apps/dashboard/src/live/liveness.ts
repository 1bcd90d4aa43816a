// How far the page can vouch for what it shows. No I/O.
import { DEFAULT_SHARD, type Mirror, type Outage } from "@trimtab/protocol";

/** A stretch of time in which there was an outage. It has no `to` while it lasts. */
export interface Lapse {
  readonly from: number;
  readonly to?: number;
}

/** What is out, and since when. */
export interface Liveness {
  readonly outages: readonly Outage[];
  /** Whether every shard is out. */
  readonly isDown: boolean;
  /** During an outage, when all was last known to be so, or 0 if it never was. */
  readonly asOf: number | undefined;
  /** The latest outages, oldest first. */
  readonly lapses: readonly Lapse[];
}

type Known = Pick<Mirror, "outages" | "replicas" | "operator" | "roster">;

const MOST_LAPSES = 100;

/** The liveness of a mirror now, given the lapses up to now. */
export function livenessOf(mirror: Known, earlier: readonly Lapse[], now: number): Liveness {
  // A gateway that serves a saved file has no operator to miss.
  const isSavedFile =
    !mirror.operator && !mirror.roster && mirror.replicas.every(({ link }) => link === "live");
  const outages = isSavedFile ? [] : mirror.outages;
  const isOut = (shard = DEFAULT_SHARD) => outages.some((outage) => (outage.shard ?? shard) === shard);
  const isDown = outages.length > 0 && mirror.replicas.every(({ shard }) => isOut(shard));
  const asOf = outages.length > 0 ? Math.min(...outages.map(({ since = 0 }) => since)) : undefined;
  const isFirstContact = asOf === 0 && outages.every(isConnecting);
  return { outages, isDown, asOf, lapses: extend(earlier, isFirstContact ? undefined : asOf, now) };
}

/** Whether an outage is only that the page has yet to hear from a replica. */
export function isConnecting({ reason, replica }: Outage): boolean {
  return reason === "starting" && replica?.link === "connecting";
}

function extend(lapses: readonly Lapse[], asOf: number | undefined, now: number): readonly Lapse[] {
  const last = lapses.at(-1);
  if (last && last.to === undefined)
    return asOf === undefined ? lapses.with(-1, { ...last, to: now }) : lapses;
  return asOf === undefined ? lapses : [...lapses.slice(-MOST_LAPSES), { from: asOf || now }];
}
