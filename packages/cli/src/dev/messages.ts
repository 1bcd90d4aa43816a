// What `trimtab dev` and the process that runs the operator say to each other.
import type { Kind, Resource, WebhookServerOptions } from "@trimtab/core";
import type { Action, Inquiry, LogLevel, OperatorEvent } from "@trimtab/protocol/record";

/** Set in the environment of the `trimtab` process that is to run this entry. */
export const WORKER_ENTRY = "TRIMTAB_DEV_ENTRY";

/** An operator that has been loaded, as plain JSON. */
export interface Outline {
  readonly name: string;
  readonly crds: readonly ReturnType<Resource["crd"]>[];
  /** Every kind that its controllers and webhooks name, in each version. */
  readonly kinds: readonly Kind[];
  /** Empty unless it works in a list of namespaces. */
  readonly namespaces: readonly string[];
  readonly webhooks: WebhookOutline | undefined;
}

/** An operator's webhooks. */
export interface WebhookOutline {
  /** Those that it registers in development. */
  readonly configurations: readonly { kind: Kind; name: string; probeLabel: string }[];
  /** Its own options if they have a `url`. Any others are a Pod's. */
  readonly server: WebhookServerOptions | undefined;
}

/** Where and how the operator is to run. */
export interface Placement {
  readonly kubeconfig: string | undefined;
  readonly context: string;
  readonly logLevel: LogLevel | undefined;
  readonly webhookServer: WebhookServerOptions;
  /** For its metrics, which take the first that is free. */
  readonly sparePorts: readonly number[];
}

/** What the gateway asks of the operator. */
export type Call =
  { readonly type: "act"; readonly action: Action } | { readonly type: "explain"; readonly inquiry: Inquiry };

/** How often the operator's process says `alive`, in milliseconds. */
export const PULSE = 1000;

/** To the operator's process. */
export type Order =
  | { readonly type: "start" | "stand-in"; readonly placement: Placement }
  | (Call & { readonly id: number })
  | { readonly type: "stop" | "stand-down" };

/** From the operator's process. */
export type Report =
  | { readonly type: "imported"; readonly file: string }
  | { readonly type: "loaded"; readonly outline: Outline }
  | { readonly type: "metrics"; readonly url: string }
  | { readonly type: "started" | "standing-in" | "stopped" | "alive" }
  | { readonly type: "failed"; readonly message: string; readonly hints: readonly string[] }
  | { readonly type: "event"; readonly event: OperatorEvent }
  | { readonly type: "answer"; readonly id: number; readonly value?: unknown; readonly problem?: string };
