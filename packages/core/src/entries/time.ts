// Durations, times and signals.
export { abortable, systemClock } from "../time/clock.ts";
export { toMilliseconds } from "../time/duration.ts";
export { anySignal } from "../time/signal.ts";
export { timestamp } from "../time/timestamp.ts";
