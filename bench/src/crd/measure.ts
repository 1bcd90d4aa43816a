import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { type Finding, findingsOf } from "@trimtab/crd/finding";
import { crdsIn, readObjects } from "@trimtab/crd/input";
import { lintCrd } from "@trimtab/crd/lint";
import { validateManifest } from "@trimtab/crd/validate";
import { measuredNode } from "../node.ts";
import type { Subject } from "./subjects.ts";

const CLI = join(import.meta.dirname, "../../../dist/cli.js");

/** Milliseconds, for one CRD. */
export interface Times {
  /** `trimtab crd lint`, from the start of its process to the end. */
  readonly command: number;
  /** Reading and linting, in a process that is running already. */
  readonly lint: number;
  /** Reading and checking the first manifest against a loaded CRD, whose patterns and rules are compiled then. */
  readonly validate: number;
}

/** Times the tools on a subject, and throws if they find an error in it. */
export function measureCrd({ crd, manifest }: Subject): Times {
  const crds = crdsIn(readObjects(crd)).map(({ value }) => value);
  return {
    command: timed(() => {
      const options = { input: crd, encoding: "utf8", maxBuffer: Infinity } as const;
      return JSON.parse(
        execFileSync(measuredNode(), [CLI, "crd", "lint", "-", "--json"], options),
      ) as Finding[];
    }),
    lint: timed(() => readObjects(crd).flatMap((object) => findingsOf("CRD", object, lintCrd(object)))),
    validate: timed(() =>
      readObjects(manifest).flatMap((object) =>
        findingsOf("manifest", object, validateManifest(object.value, crds).problems),
      ),
    ),
  };
}

function timed(check: () => readonly Finding[]): number {
  const start = performance.now();
  const findings = check();
  const elapsed = performance.now() - start;
  const fault = findings.find(({ severity, code }) => severity === "error" || code === "no-crd");
  if (fault) throw new Error(`${fault.file}:${fault.line}: ${fault.message}`);
  return elapsed;
}
