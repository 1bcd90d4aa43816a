import type * as z from "zod/mini";
import { formatPath } from "../record/index.ts";

/** The first thing that a schema found wrong, in a few words: `params.limit: expected number`. */
export function describeProblem({ issues: [issue] }: z.core.$ZodError): string {
  if (!issue) return "it is invalid";
  const problem = issue.code === "invalid_type" ? `expected ${issue.expected}` : issue.message;
  const path = formatPath(issue.path.map((step) => (typeof step === "number" ? step : String(step))));
  return path ? `${path}: ${problem}` : problem;
}
