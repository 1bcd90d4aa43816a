import { BaseSequencer, type TestSpecification } from "vitest/node";

// Those that wait alternate with those that compute, so that the first minutes neither idle nor starve.
const SLOW = [
  "/package/install.test.ts",
  "/runtime/faults.test.ts",
  "/dns.test.ts",
  ".sandbox.test.ts",
  "/project.editor.test.ts",
  "/soak.test.ts",
  "/webhook/certificates.test.ts",
  ".editor.test.ts",
  "/kit/lifetime.test.ts",
  "/package/",
  "/comparison.test.ts",
  ".browser.test.ts",
];

// A shared process ends when the next file in the queue is not for it, so the files that share one stay together.
const SLOW_AND_SHARING = ["/ship/", "/cli/", "/webhook/"];

function rank({ moduleId, project }: TestSpecification): number {
  const { root, isolate } = project.config;
  const placeIn = (parts: string[]) => parts.findIndex((part) => moduleId.slice(root.length).includes(part));
  // The unit tests are short, so they come last and keep every worker busy to the end.
  if (/\/(packages|apps)\/[^/]+$/.test(root)) return Number.MAX_SAFE_INTEGER;
  if (placeIn(SLOW) >= 0) return placeIn(SLOW);
  if (isolate) return SLOW.length;
  return (
    SLOW.length + 1 + (placeIn(SLOW_AND_SHARING) < 0 ? SLOW_AND_SHARING.length : placeIn(SLOW_AND_SHARING))
  );
}

/** Starts the slow files first. With no earlier run to go by, vitest takes a short file for a quick one. */
export class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return (await super.sort(files)).sort((first, second) => rank(first) - rank(second));
  }
}
