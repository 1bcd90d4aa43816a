// Telling runs to plugins without a controller, as compat does.
export { learnFromTraffic } from "../cluster/middleware.ts";
export { Faults } from "../events/faults.ts";
export { logTo } from "../events/logger.ts";
export { describeError } from "../events/serialize.ts";
export { EventStream } from "../events/stream.ts";
export { Plugins } from "../operator/plugins.ts";
export { causeOf, withoutSecrets } from "../record/causes.ts";
export { RunRecorder, type RunEnd } from "../record/recorder.ts";
export { learnSecrets, teaching } from "../record/secrets.ts";
