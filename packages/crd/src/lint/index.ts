export { lintCrd } from "./lint.ts";
