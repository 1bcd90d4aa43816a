// New projects, resources and controllers, as files to create and text to insert.
export { planController, planResource, type ControllerRequest, type Project } from "./additions.ts";
export { FIELD_TYPES, parseFields, type Field, type FieldType } from "./fields.ts";
export { defaultKind, defaultOperatorName, nameProblem, type NameOf } from "./names.ts";
export { planCrd } from "./plain-crd.ts";
export { applyInsertions, ScaffoldError, type Insertion, type NewFile, type Plan } from "./plan.ts";
export { planProject, type ProjectRequest } from "./project.ts";
export type { ResourceRequest } from "./resource.ts";
export { groupOf } from "./survey.ts";
