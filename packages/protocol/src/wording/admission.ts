// What a webhook was asked and what it answered, in words.
import { describeDelay, type AdmissionRecord, type PatchOperation } from "../record/index.ts";
import { styled, type Line, type Style } from "./line.ts";
import { sourcePiece, type Place } from "./pieces.ts";

const MOST_LINES = 10;
const LONGEST_VALUE = 80;
const VERDICTS: Record<AdmissionRecord["verdict"], [word: string, style: Style]> = {
  allowed: ["Allowed", "green"],
  mutated: ["Mutated", "green"],
  denied: ["Denied", "red"],
  failed: ["Failed", "red"],
};

/** `CREATE by alice (dry run)`. */
export function describeRequest({ operation, user, dryRun }: AdmissionRecord): string {
  return `${operation} by ${user}${dryRun ? " (dry run)" : ""}`;
}

/** `spec.size: must be even`. */
export function describeProblem({ path, message }: AdmissionRecord["problems"][number]): string {
  return path ? `${path}: ${message}` : message;
}

/** `add /spec/size = 3`. A long value is cut. */
export function describeStep({ op, path, value }: PatchOperation): string {
  if (value === undefined) return `${op} ${path}`;
  const text = JSON.stringify(value);
  return `${op} ${path} = ${text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text}`;
}

/** What became of a request whose handler threw or timed out. */
export function describeFallback({ allowed }: AdmissionRecord): string {
  return allowed ? "The request went on, since the failure policy is Ignore" : "The request was refused";
}

/** The verdict and the request, then a line for each problem, step of the patch and warning. */
export function admissionLines(admission: AdmissionRecord, place: Place): Line[] {
  const { verdict, webhook, handler, problems, patch, omittedSteps, warnings, error } = admission;
  const [word, style] = Object.hasOwn(VERDICTS, verdict) ? VERDICTS[verdict] : [verdict, "bold" as const];
  return [
    [
      styled(style, word),
      ` ${describeRequest(admission)}`,
      styled("dim", `  ${webhook} ${handler}  ${describeDelay(admission.duration)}`),
      sourcePiece(admission.source, place),
    ],
    ...labelled("error", error ? [error.message, describeFallback(admission)] : []),
    ...labelled("deny", problems.map(describeProblem)),
    ...labelled("patch", patch.map(describeStep), omittedSteps),
    ...labelled("warn", warnings),
  ];
}

function labelled(label: string, texts: readonly string[], omitted = 0): Line[] {
  const more = omitted + Math.max(0, texts.length - MOST_LINES);
  const shown = [...texts.slice(0, MOST_LINES), ...(more > 0 ? [`${more} more`] : [])];
  return shown.map((text) => [label.padEnd(6), text]);
}
