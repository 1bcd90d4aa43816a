import { diffCrd } from "../diff/index.ts";
import { type Finding, findingsOf, type Path, type Problem, type SourceObject } from "../finding/index.ts";
import { memberAt } from "../fix/edits.ts";
import { type Crd, exactObject, isCrd, type SourceCrd } from "../input/index.ts";
import { lintCrd } from "../lint/index.ts";
import { validateManifest } from "../validate/index.ts";
import { suggestionIn } from "../validate/suggestion.ts";
import type { Reading } from "./reading.ts";

/** A finding, and the object that it is about if that could be read. */
export interface Review {
  readonly finding: Finding;
  readonly object?: SourceObject;
}

/** What a file is checked against. */
export interface ReviewOptions {
  /** Its path within the project, with slashes. */
  readonly file: string;
  /** The known kinds. Of several copies of one, a manifest is held to that which it fits best, or else the first. */
  readonly crds: readonly Crd[];
  /** Whether it holds only parts of objects. By default, whether its path says "patch". */
  readonly isPatch?: boolean | undefined;
  /** The CRDs that the file held at the last commit. */
  readonly committed?: readonly Crd[];
}

const MOST_FINDINGS = 1000;
const PLACEHOLDER = /\{\{|\$[{(]/;
// A patch holds only a part of an object, so only what is there can be judged.
const PATCH_FILE = /(^|[/_.-])patch(es)?[/_.-]/i;
const OF_A_PART = ["unknown-field", "type", "enum", "version", "kind"];

const lints = new WeakMap<SourceObject, Problem[]>();

/** The findings of a file's CRDs, and of its manifests of known kinds: at most 1000. */
export function reviewFile(reading: Reading, options: ReviewOptions): Review[] {
  const { file, crds, committed = [], isPatch = PATCH_FILE.test(file) } = options;
  const reviews: Review[] = [];
  const add = (object: SourceObject, problems: readonly Problem[]) => {
    const shown = problems.filter(({ path }) => !isPlaceholder(object, path));
    for (const finding of findingsOf(file, object, shown.slice(0, MOST_FINDINGS)))
      reviews.push({ finding, object });
  };

  for (const { error, apiVersion, kind } of reading.broken) {
    if (
      kind !== "CustomResourceDefinition" &&
      !crds.some(({ spec }) => apiVersion?.startsWith(`${spec.group}/`))
    )
      continue;
    const at = { line: error.line ?? 1, column: error.column ?? 1 };
    const message = `${error.message}.`;
    reviews.push({ finding: { file, ...at, end: at, severity: "error", code: "yaml", path: [], message } });
  }
  for (const object of reading.objects) {
    if (reviews.length >= MOST_FINDINGS) break;
    if (!isCrd(object)) add(object, problemsOfManifest(object, crds, isPatch));
    else if (!options.isPatch) add(object, problemsOfCrd(object));
  }
  for (const old of committed) {
    const next = reading.crds.findLast(({ value }) => value.metadata.name === old.metadata.name);
    const [first] = reading.objects;
    if (next) add(next, changesSince(old, next));
    else if (
      first &&
      !reading.isPartial &&
      !crds.some(({ metadata }) => metadata.name === old.metadata.name)
    ) {
      const message = `${old.metadata.name} is gone. Deleting a CRD deletes all of its objects, and a renamed one starts empty.`;
      add(first, [
        sinceHead({ severity: "error", code: "crd-removed", path: ["metadata", "name"], message }),
      ]);
    }
  }
  return reviews.slice(0, MOST_FINDINGS);
}

function isPlaceholder({ value }: SourceObject, path: Path): boolean {
  const member = memberAt(value, path);
  return typeof member === "string" && PLACEHOLDER.test(member) && value.kind !== "CustomResourceDefinition";
}

function problemsOfCrd(object: SourceObject): Problem[] {
  // Kubebuilder patches its CRDs with files that hold only a conversion or an annotation.
  const isPatch = ["group", "names", "versions"].every(
    (name) => memberAt(object.value, ["spec", name]) === undefined,
  );
  const problems = lints.get(object) ?? (isPatch ? [] : lintCrd(object));
  lints.set(object, problems);
  return problems;
}

function problemsOfManifest(
  object: SourceObject,
  crds: readonly Crd[],
  isPatch: boolean,
): readonly Problem[] {
  const { apiVersion, kind } = object.value;
  if (typeof apiVersion !== "string") return [];
  const manifest = exactObject(object);
  const inGroup = crds.filter(({ spec }) => apiVersion.startsWith(`${spec.group}/`));
  const [best] = inGroup
    .filter(({ spec }) => spec.names.kind === kind)
    .map((copy) => validateManifest(manifest, [copy]).problems)
    .map((problems) => (isPatch ? problems.filter((it) => holdsOfPatch(object, it)) : problems))
    .sort(byFit);
  if (best || inGroup.length === 0) return best ?? [];
  // Of an unknown kind there is something to say only if it looks like a slip for one in its group.
  return validateManifest(manifest, crds)
    .problems.filter(({ message }) => suggestionIn(message) !== undefined)
    .map((problem) => (problem.severity === "note" ? { ...problem, severity: "warning" } : problem));
}

// In a patch, `null` removes a field, and a name such as `$patch` is a directive.
function holdsOfPatch({ value }: SourceObject, { code, path }: Problem): boolean {
  return OF_A_PART.includes(code) && memberAt(value, path) !== null && !String(path.at(-1)).startsWith("$");
}

// A copy that lacks a manifest's version or its fields is older than the manifest, whatever else the newer one refuses.
function byFit(first: readonly Problem[], second: readonly Problem[]): number {
  const lead = (counts: (problem: Problem) => boolean) =>
    first.filter(counts).length - second.filter(counts).length;
  return (
    lead(({ code }) => code === "version") ||
    lead(({ code }) => code === "unknown-field") ||
    lead(({ severity }) => severity === "error")
  );
}

// What is gone has no place in the new text, so it is shown at what held it, in the version of the same name.
function changesSince(old: Crd, { value: next }: SourceCrd): Problem[] {
  return diffCrd(old, next).map(({ side, ...problem }) => {
    const [, list, index, ...rest] = problem.path;
    if (side === "new" || list !== "versions" || typeof index !== "number") return sinceHead(problem);
    const now = next.spec.versions.findIndex(({ name }) => name === old.spec.versions[index]?.name);
    return sinceHead({ ...problem, path: now < 0 ? ["spec", list] : ["spec", list, now, ...rest] });
  });
}

function sinceHead(problem: Problem): Problem {
  const lead = problem.severity === "error" ? "Breaks" : "May break";
  return { ...problem, severity: "warning", message: `${lead} the version in git HEAD: ${problem.message}` };
}
