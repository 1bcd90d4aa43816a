// What a cluster should hold after each step, and which steps have a defined result. No I/O.
import { isDeepStrictEqual } from "node:util";
import { CHILDREN, fieldOf } from "./children.ts";
import type { ChildStep, SiteStep, Step } from "./step.ts";

/** What is expected of a child. A field that is neither declared nor foreign must be absent. */
export interface ChildModel {
  declared: Record<string, unknown>;
  foreign: Record<string, unknown>;
  /** A field whose map or list is declared even when it is empty. */
  emptied?: string;
  adopt: boolean;
  /** The operator's entry in its `managedFields` may hold nothing but the marks. */
  hasOnlyMarks?: boolean;
  /** What has happened to it, and to which fields, that the operator has yet to see. */
  unseen: { event?: "added" | "removed" | "stripped"; fields: string[] };
}

/** What is expected of an owner. */
export interface SiteModel {
  children: Record<string, ChildModel>;
  message: string;
  /** The message of someone else's condition. */
  remark?: string;
}

/** What is expected of the cluster. */
export interface Model {
  isRunning: boolean;
  tenants: string[];
  sites: SiteModel[];
}

/** A running operator, and one owner with no children. */
export const START: Model = { isRunning: true, tenants: [], sites: [{ children: {}, message: "" }] };

/** The model after a step, or `undefined` if the step cannot be taken now. */
export function after(before: Model, step: Step): Model | undefined {
  const model = structuredClone(before);
  if (!take(model, step)) return undefined;
  if (!model.isRunning) return model;
  for (const { children } of model.sites) {
    for (const [name, child] of Object.entries(children)) {
      if (child.unseen.event === "removed") delete children[name];
      child.unseen = { fields: [] };
    }
  }
  return model;
}

function take(model: Model, step: Step): boolean {
  if ("site" in step) {
    const site = model.sites[step.site];
    if (!site) return false;
    return "child" in step ? takeOnChild(site, step) : takeOnSite(model, site, step);
  }
  switch (step.type) {
    case "add-tenant":
    case "remove-tenant": {
      const { tenant: child } = step;
      const adds = step.type === "add-tenant";
      model.tenants = adds ? [...model.tenants, child] : model.tenants.filter((name) => name !== child);
      const change = adds ? ({ type: "add", declared: {} } as const) : ({ type: "remove" } as const);
      return model.sites.every((each, site) => takeOnChild(each, { ...change, site, child }));
    }
    case "404":
      return model.isRunning && model.tenants.length > 0;
    case "restart":
      return model.isRunning;
    case "stop":
    case "start":
      model.isRunning = !model.isRunning;
      return model.isRunning === (step.type === "start");
  }
}

function takeOnSite(model: Model, site: SiteModel, step: SiteStep): boolean {
  switch (step.type) {
    case "say":
      site.message = step.message;
      return true;
    case "fail":
      return model.isRunning;
    case "remark":
      site.remark = step.message;
      return true;
    case "orphan":
      delete site.remark;
      return Object.keys(site.children).length > 0;
    case "restore": {
      const copy = structuredClone({ children: site.children, message: site.message });
      const children = Object.entries(copy.children);
      if (children.length === 0 || (step.to !== step.site && model.sites[step.to])) return false;
      model.sites[step.to] = copy;
      if (step.managedFields) return true;
      for (const [name, child] of children) child.hasOnlyMarks = CHILDREN[name]!.isGenerated;
      // Without managedFields nothing tells a dropped field from a foreign one, so there must be none.
      const isCurrent = children.every(([, { unseen }]) => !unseen.event && unseen.fields.length === 0);
      // Nor is anything the operator's to drop, until it has seen the restored objects.
      for (const [, child] of children) child.unseen.event = "added";
      return isCurrent;
    }
  }
}

function takeOnChild({ children }: SiteModel, step: ChildStep): boolean {
  const child = children[step.child];
  if (step.type === "add" || step.type === "adopt") {
    const existing = step.type === "adopt" ? Object.entries(step.existing) : [];
    children[step.child] = {
      declared: { ...step.declared },
      foreign: Object.fromEntries(existing.filter(([field]) => !(field in step.declared))),
      adopt: step.type === "adopt",
      unseen: { event: "added", fields: [] },
    };
    return !child;
  }
  if (!child || child.unseen.event === "added" || child.unseen.event === "removed") return false;
  if ("field" in step) return takeOnField(child, step);
  // A child with no marks is known only by its declared name, and by what the operator has applied to it.
  if (child.unseen.event === "stripped") return false;
  child.unseen.event = step.type === "remove" ? "removed" : "stripped";
  return step.type === "remove" || child.adopt || !child.hasOnlyMarks;
}

function takeOnField(child: ChildModel, step: Extract<ChildStep, { field: string }>): boolean {
  const { declared, foreign, unseen } = child;
  const { field } = step;
  const { isRequired, isEntry } = fieldOf(step.child, field);
  const touched = step.type === "empty" ? siblingsOf(step.child, field) : [field];
  // A field that is edited, and dropped before the operator has put it back, is the editor's.
  const isSettled = !touched.some((each) => unseen.fields.includes(each));
  unseen.fields.push(...touched);
  switch (step.type) {
    case "declare":
    case "claim":
      declared[field] = step.type === "declare" ? step.value : foreign[field];
      delete foreign[field];
      return declared[field] !== undefined && !CHILDREN[step.child]!.isGenerated;
    case "drop":
    case "empty": {
      const isPossible = field in declared && isSettled && (step.type === "drop" ? !isRequired : !!isEntry);
      for (const each of touched) delete declared[each];
      child.emptied = step.type === "empty" ? field : undefined;
      return isPossible;
    }
    case "edit":
      if (step.value === undefined && isRequired) return false;
      return field in declared && !isDeepStrictEqual(declared[field], step.value);
    case "foreign":
      foreign[field] = step.value;
      return !(field in declared) && isSettled;
  }
}

function siblingsOf(child: string, field: string): string[] {
  const parentOf = (each: string) => fieldOf(child, each).place.slice(0, -1);
  return Object.keys(CHILDREN[child]!.fields).filter((each) =>
    isDeepStrictEqual(parentOf(each), parentOf(field)),
  );
}
