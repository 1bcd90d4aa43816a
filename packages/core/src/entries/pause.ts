// Pauses, for the command.
export { PAUSED_ANNOTATION } from "../definition/identity.ts";
export { NO_REASON, pauseFor, pauseOf } from "../definition/paused.ts";
export { setPause } from "../features/pausing/annotate.ts";
export { pauseConditionOf, pauseMessageOf } from "../features/pausing/condition.ts";
