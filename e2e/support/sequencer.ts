import { BaseSequencer, type TestSpecification } from "vitest/node";

// Those that wait alternate with those that compute, so that the first minutes neither idle nor starve.
const SLOW = [
  "/package/install.test.ts",
  "/runtime/faults.test.ts",
  ".editor.test.ts",
  "/webhook/certificates.test.ts",
  "/package/",
  ".browser.test.ts",
  "/kit/lifetime.test.ts",
  "/cli/",
];

function rank({ moduleId, project }: TestSpecification): number {
  const index = SLOW.findIndex((part) => moduleId.slice(project.config.root.length).includes(part));
  return index < 0 ? SLOW.length : index;
}

/** Starts the slow files first. With no earlier run to go by, vitest takes a short file for a quick one. */
export class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return (await super.sort(files)).sort((first, second) => rank(first) - rank(second));
  }
}
