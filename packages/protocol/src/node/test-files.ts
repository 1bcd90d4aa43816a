import { dirname, relative, resolve } from "node:path";
import type { RunRecord } from "../record/index.ts";
import { saveRecord, testSourceFor } from "../saved/index.ts";

/** How the name of a file must end for Vitest to find it. */
export const TEST_SUFFIX = /\.(test|spec)\.m?[jt]s$/;

type File = readonly [path: string, content: string];

/** A test that replays a run of the operator in `entry`, and its record: at `saved`, or else beside the test. */
export function testFilesFor(
  record: RunRecord,
  paths: { readonly test: string; readonly entry: string; readonly saved?: string | undefined },
): readonly [test: File, record: File] {
  const { test, entry, saved = test.replace(TEST_SUFFIX, ".record.json") } = paths;
  const fromTest = (path: string) => relative(dirname(resolve(test)), resolve(path));
  return [
    [test, testSourceFor({ record, recordPath: fromTest(saved), operatorPath: fromTest(entry) })],
    [saved, saveRecord(record)],
  ];
}
