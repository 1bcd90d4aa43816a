// An operator's controllers against a cluster that stores nothing, and what a plan must know of their writes.
export { nodeOf, subtract, union } from "../cache/field-sets.ts";
export { isLeaf, itemName } from "../cache/managed-fields.ts";
export { childrenOf } from "../children/cached.ts";
export { applyEntry } from "../children/rules/applied.ts";
export { fieldsOf, otherEntries } from "../children/rules/field-ownership.ts";
export { SERVER_FIELDS } from "../children/rules/marks.ts";
export { runsPods, takesPods } from "../children/rules/pods.ts";
export { servedKinds } from "../client/discovery.ts";
export { checkDryRun } from "../client/dry-run-guard.ts";
export type { Feature, Loop } from "../controller/loop.ts";
export { kindsOf } from "../definition/definition.ts";
export { NO_REASON, pauseOf } from "../definition/paused.ts";
export { isPaced } from "../features/rollout/asked.ts";
export { controllerInfoOf } from "../operator/controller-info.ts";
export { runDry } from "../operator/dry-start.ts";
export { isDispensable } from "../operator/optional-kinds.ts";
export { endJob, type Job } from "../queue/queue.ts";
