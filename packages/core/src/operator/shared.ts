import type { Channel } from "../client/request.ts";
import type { ControllerDefinition } from "../definition/definition.ts";
import type { Partition } from "../definition/identity.ts";
import type { Diagnoses } from "../diagnosis/diagnoses.ts";
import type { Faults } from "../events/faults.ts";
import type { Logger } from "../events/logger.ts";
import type { EventStream } from "../events/stream.ts";
import type { Resource } from "../resource/resource.ts";
import type { WebhookSet } from "../webhook/webhook-set.ts";
import type { RunOptions } from "./options.ts";

/** Everything that a manager is made from. */
export interface ManagerOptions extends RunOptions {
  readonly name: string;
  readonly definitions: readonly ControllerDefinition[];
  readonly resources: readonly Resource[];
  readonly webhooks: WebhookSet | undefined;
  readonly logger: Logger;
}

/** What the manager shares with its replica, its cluster and its controllers. */
export interface Shared extends Omit<ManagerOptions, "resources" | "webhooks" | "logger"> {
  /** Tells this start from others. */
  readonly instance: string;
  readonly connection: Channel;
  readonly closing: AbortSignal;
  readonly partition: Partition | undefined;
  readonly events: EventStream;
  readonly faults: Faults;
  readonly diagnoses: Diagnoses;
  /** True in a plan. */
  readonly dryRun?: boolean;
}
