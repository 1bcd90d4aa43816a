import type { SubjectFilter } from "./entry.ts";
import type { ObjectRef, SubjectRef } from "../record/index.ts";

/** Whether an object passes a filter. */
export function matchesSubject(filter: SubjectFilter, { controller, object }: SubjectRef): boolean {
  return (
    (filter.controller ?? controller) === controller &&
    (filter.uid ?? object.uid) === object.uid &&
    matchesObject(filter, object)
  );
}

/** As `matchesSubject`, for an object that has no controller and no uid. */
export function matchesObject(filter: SubjectFilter, object: ObjectRef): boolean {
  return (
    (filter.kind ?? object.kind) === object.kind &&
    (filter.namespace ?? object.namespace) === object.namespace &&
    (filter.name ?? object.name) === object.name
  );
}
