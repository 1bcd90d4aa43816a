// Timestamps and durations.
import { parseDuration } from "../../grammar/index.ts";
import { box, fail, int, timestampOf, type Box } from "../value.ts";
import type { Overloads } from "./overloads.ts";

type Time = Box<"timestamp">;
type Duration = Box<"duration">;

const MILLISECOND = 1_000_000n;
const SECOND = 1_000_000_000n;
const DAY_MS = 86_400_000;

const duration = (nanos: bigint) => box("duration", int(nanos));
const timestamp = (nanos: bigint, zone?: string): Time =>
  nanos < -62_135_596_800n * SECOND || nanos >= 253_402_300_800n * SECOND
    ? fail("timestamp overflow")
    : { type: "timestamp", value: nanos, zone };
const floor = (nanos: bigint, unit: bigint) => nanos / unit - (nanos % unit < 0 ? 1n : 0n);

/** A timestamp as `string()` gives it. */
export function printTime(time: Time): string {
  const { value, zone } = time;
  const seconds = floor(value, SECOND);
  const fraction = `.${`${value - seconds * SECOND}`.padStart(9, "0")}`.replace(/\.?0*$/, "");
  return `${clock(time, zone).toISOString().slice(0, 19)}${fraction}${zone ?? "Z"}`;
}

/** A duration as `string()` gives it. */
export const printDuration = ({ value }: Duration) =>
  `${(Number(value) / 1e9).toLocaleString("en-US", { useGrouping: false, maximumFractionDigits: 9 })}s`;

/** A date whose UTC fields are what a clock in the zone shows. */
function clock({ value }: Time, zone = "UTC"): Date {
  const time = Number(floor(value, MILLISECOND));
  if (zone === "UTC" || zone === "") return new Date(time);
  const [, sign, hours, minutes] =
    /^([-+]?)(\d+):(\d+)/.exec(zone.includes(":") ? zone : offsetOf(zone, time)) ??
    fail(`unknown time zone ${zone}`);
  return new Date(time + (sign === "-" ? -60_000 : 60_000) * (Number(hours) * 60 + Number(minutes)));
}

function offsetOf(timeZone: string, time: number): string {
  try {
    const text = new Date(time).toLocaleString("en-US", { timeZone, timeZoneName: "longOffset" });
    return text.split("GMT")[1] || "0:0";
  } catch {
    return fail(`unknown time zone ${timeZone}`);
  }
}

const FIELDS: Record<string, (date: Date) => number> = {
  FullYear: (date) => date.getUTCFullYear(),
  Month: (date) => date.getUTCMonth(),
  Date: (date) => date.getUTCDate(),
  DayOfMonth: (date) => date.getUTCDate() - 1,
  DayOfWeek: (date) => date.getUTCDay(),
  DayOfYear: (date) => (date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY_MS,
  Hours: (date) => date.getUTCHours(),
  Minutes: (date) => date.getUTCMinutes(),
  Seconds: (date) => date.getUTCSeconds(),
  Milliseconds: (date) => date.getUTCMilliseconds(),
};

/** CEL's functions for times. */
export const TIMES: Overloads = {
  "timestamp(string)": (text: string) => timestampOf(text) ?? fail("type conversion error to 'timestamp'"),
  "timestamp(int)": (seconds: bigint) => timestamp(seconds * SECOND),
  "duration(string)": (text: string) =>
    duration(parseDuration(text) ?? fail("type conversion error to 'duration'")),
  "int(timestamp)": ({ value }: Time) => floor(value, SECOND),
  "int(duration)": ({ value }: Duration) => value,
  "string(timestamp)": printTime,
  "string(duration)": printDuration,
  "+(timestamp,duration)": (a: Time, b: Duration) => timestamp(a.value + b.value, a.zone),
  "+(duration,timestamp)": (a: Duration, b: Time) => timestamp(a.value + b.value, b.zone),
  "+(duration,duration)": (a: Duration, b: Duration) => duration(a.value + b.value),
  "-(timestamp,duration)": (a: Time, b: Duration) => timestamp(a.value - b.value, a.zone),
  "-(timestamp,timestamp)": (a: Time, b: Time) => duration(a.value - b.value),
  "-(duration,duration)": (a: Duration, b: Duration) => duration(a.value - b.value),
  ".getHours(duration)": ({ value }: Duration) => value / (3600n * SECOND),
  ".getMinutes(duration)": ({ value }: Duration) => value / (60n * SECOND),
  ".getSeconds(duration)": ({ value }: Duration) => value / SECOND,
  ".getMilliseconds(duration)": ({ value }: Duration) => value / MILLISECOND,
  ...Object.fromEntries(
    Object.entries(FIELDS).flatMap(([name, read]) =>
      ["timestamp", "timestamp,string"].map((types) => [
        `.get${name}(${types})`,
        (time: Time, zone?: string) => BigInt(read(clock(time, zone))),
      ]),
    ),
  ),
};
