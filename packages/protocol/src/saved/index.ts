export { LARGEST_RECORD_BYTES, loadRecord, RecordFileError, saveRecord } from "./file.ts";
export { summaryOf } from "./summary.ts";
export { testSourceFor, type TestSourceOptions } from "./test-source.ts";
