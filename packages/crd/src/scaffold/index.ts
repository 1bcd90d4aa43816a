// New projects, resources, controllers and webhooks, as files to create and text to insert.
export { planController, planResource, type HandlerRequest, type Project } from "./additions.ts";
export { BUILT_IN_KINDS } from "./built-in.ts";
export { FIELD_TYPES, parseFields, type Field, type FieldType } from "./fields.ts";
export { defaultKind, defaultOperatorName, kebab, nameProblem, type NameOf } from "./names.ts";
export { planCrd } from "./plain-crd.ts";
export { applyInsertions, ScaffoldError, type Insertion, type NewFile, type Plan } from "./plan.ts";
export { planProject, type ProjectRequest } from "./project.ts";
export type { ResourceRequest } from "./resource.ts";
export { groupOf, isSample, isSourceFolder, isSourceModule, kindsOf, moduleDefining } from "./survey.ts";
export { planWebhook } from "./webhook.ts";
export { WORKFLOW } from "./workflow.ts";
