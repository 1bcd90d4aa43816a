export {
  LARGEST_PLAN_BYTES,
  LARGEST_RECORD_BYTES,
  loadPlan,
  loadRecord,
  loadSaved,
  saveRecord,
  type Saved,
} from "./file.ts";
export { SavedFileError } from "./format.ts";
export { summaryOf } from "./summary.ts";
export { testSourceFor, type TestSourceOptions } from "./test-source.ts";
