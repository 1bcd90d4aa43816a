// Talking to an API server with no operator: for the command, the test kit and compat.
export { keyFor, keyOf, kindId, isLater, refOf } from "../cache/key.ts";
export { queryOf } from "../cache/query.ts";
export { Watcher, type WatchSink } from "../cache/watcher.ts";
export { Client } from "../client/client.ts";
export { type ConnectOptions, LOCAL_PLANE_EXTENSION } from "../client/config/load.ts";
export { connect, type Connection } from "../client/connection.ts";
export { Contention } from "../client/contention.ts";
export { isAbsence, isConflict, isForbidden } from "../client/errors.ts";
export { editGuarded } from "../client/guarded-edit.ts";
export { type Middleware, withMiddleware } from "../client/middleware.ts";
export type { JsonPatch } from "../client/options.ts";
export { type ApiRequest, type ApiResponse, type Channel } from "../client/request.ts";
export { formatLabels, formatFields, labelMatcher } from "../client/selector.ts";
export { parseJson } from "../client/wire.ts";
export { addFinalizerEdits, removeFinalizerEdits, checkFinalizer } from "../resource/metadata-edits.ts";
export { describeKind } from "../resource/names.ts";
