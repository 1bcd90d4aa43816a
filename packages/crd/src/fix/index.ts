// Edits that mend a finding, and leave the rest of the text, with its comments, as it is.
export type { Edit } from "./edits.ts";
export { type Fix, fixesFor } from "./fixes.ts";
