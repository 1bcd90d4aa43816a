// What can happen in a history. `site` is 0 for the first owner, and 1 for its copy in another namespace.
import type { Values } from "./children.ts";

/** A step that concerns one child. */
export type ChildStep = { readonly site: number; readonly child: string } & (
  | { readonly type: "add"; readonly declared: Values }
  /** Another manager makes the object, and then the owner declares it with `adopt`. */
  | {
      readonly type: "adopt";
      readonly by: "create" | "apply";
      readonly existing: Values;
      readonly declared: Values;
    }
  | { readonly type: "remove" }
  /** Someone replaces it with a manifest that has none of the operator's marks. */
  | { readonly type: "strip" }
  | { readonly type: "declare"; readonly field: string; readonly value: unknown }
  /** The owner declares a foreign field, with the value that it has. */
  | { readonly type: "claim"; readonly field: string }
  | { readonly type: "drop"; readonly field: string }
  /** The owner declares the map or the list that this field is in as empty. */
  | { readonly type: "empty"; readonly field: string }
  /** Someone changes a declared field, or with no value removes it. */
  | { readonly type: "edit"; readonly field: string; readonly value?: unknown }
  /** Someone sets a field that is not declared. */
  | { readonly type: "foreign"; readonly field: string; readonly value: unknown }
);

/** A step that concerns one owner. */
export type SiteStep = { readonly site: number } &
  /** A run says this in a condition, fails with it, or someone else says it in a condition of theirs. */
  (
    | { readonly type: "say" | "fail" | "remark"; readonly message: string }
    /** It is deleted with `--cascade=orphan`, and made again. */
    | { readonly type: "orphan" }
    /** It is restored from a backup with its children, in place or as site 1. */
    | { readonly type: "restore"; readonly to: number; readonly managedFields: boolean }
  );

/** One event in a cluster's history. */
export type Step =
  | ChildStep
  | SiteStep
  | { readonly type: "add-tenant" | "remove-tenant"; readonly tenant: string }
  /** The watch of the tenants is answered with 404 this many times. */
  | { readonly type: "404"; readonly times: number }
  | { readonly type: "stop" | "start" | "restart" };
