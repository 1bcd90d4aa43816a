// Checks a file as it is being edited, and says nothing of YAML that is not about the known kinds.
export { type Review, type ReviewOptions, reviewFile } from "./file.ts";
export { type Listed, listedIn } from "./kustomization.ts";
export { type Reading, readTolerantly } from "./reading.ts";
