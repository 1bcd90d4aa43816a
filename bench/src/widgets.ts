// Making Widgets, and seeing them get their status.
import type { ObjectOf } from "trimtab";
import { type ControlPlane, startControlPlane } from "trimtab/testing";
import { createAll, latestVersion, pathOf, watchAll } from "./api-server.ts";
import { Widget } from "./widget.js";

/** The path of the Widgets. */
export const WIDGETS = pathOf(Widget);
const PAYLOAD_BYTES = 500;

/** What the Widgets of a backlog have besides their payload. */
export interface Extras {
  readonly labelsOf?: (index: number) => Record<string, string> | undefined;
  readonly spec?: { secret?: string };
}

/** A plane that serves Widgets. With no controller-manager, every request that is counted is the operator's. */
export function startPlane(): Promise<ControlPlane> {
  return startControlPlane({ crds: [Widget], controllers: false, simulatedNode: false });
}

/** A Widget's payload, which differs in each generation. */
export function payloadFor(name: string, generation = 1): string {
  return `${name} ${generation}`.padEnd(PAYLOAD_BYTES, ".");
}

/** Makes a backlog. Returns a resourceVersion from which a watch sees all that the operator does. */
export async function createWidgets(
  plane: ControlPlane,
  size: number,
  signal: AbortSignal,
  { labelsOf, spec }: Extras = {},
): Promise<string> {
  await createAll(plane, WIDGETS, { count: size, signal }, (index) => {
    const name = `widget-${index}`;
    const metadata = { name, labels: labelsOf?.(index) };
    return {
      apiVersion: Widget.apiVersion,
      kind: Widget.kind,
      metadata,
      spec: { ...spec, payload: payloadFor(name) },
    };
  });
  return latestVersion(plane, WIDGETS, signal);
}

/** Each version of each Widget after `from`. */
export function watchWidgets(
  plane: ControlPlane,
  from: string,
  signal: AbortSignal,
): AsyncIterable<ObjectOf<typeof Widget>> {
  return watchAll(plane, WIDGETS, from, signal);
}

/** Whether an object's Ready condition is true. */
export function saysReady({
  status,
}: {
  status?: { conditions?: readonly { type: string; status: string }[] };
}): boolean {
  return status?.conditions?.some(({ type, status }) => type === "Ready" && status === "True") ?? false;
}

/** Waits until this many Widgets are Ready. */
export async function allReady(
  plane: ControlPlane,
  size: number,
  from: string,
  signal: AbortSignal,
): Promise<void> {
  const ready = new Set<string>();
  for await (const widget of size > 0 ? watchWidgets(plane, from, signal) : []) {
    if (saysReady(widget)) ready.add(widget.metadata.name);
    if (ready.size === size) return;
  }
}
