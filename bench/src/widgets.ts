// Making Widgets, and seeing them get their status.
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import type { ObjectOf } from "trimtab";
import { type ControlPlane, startControlPlane } from "trimtab/testing";
import { createAll, open } from "./api-server.ts";
import { Widget } from "./widget.js";

/** The path of the Widgets. */
export const WIDGETS = `/apis/${Widget.apiVersion}/namespaces/default/${Widget.plural}`;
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
  const list = await json(await open(plane, `${WIDGETS}?limit=1`, { signal }));
  return (list as { metadata: { resourceVersion: string } }).metadata.resourceVersion;
}

/** Each version of each Widget after `from`. */
export async function* watchWidgets(
  plane: ControlPlane,
  from: string,
  signal: AbortSignal,
): AsyncIterable<ObjectOf<typeof Widget>> {
  // The server drops a watch that falls behind, as one may on a busy machine.
  for (;;) {
    const watch = await open(plane, `${WIDGETS}?watch=true&resourceVersion=${from}`, { signal });
    try {
      for await (const line of createInterface({ input: watch })) {
        const { type, object } = JSON.parse(line) as { type: string; object: ObjectOf<typeof Widget> };
        if (type === "ERROR") throw new Error(`The benchmark's watch failed: ${line}`);
        from = object.metadata.resourceVersion;
        yield object;
      }
    } finally {
      watch.on("error", () => {}).destroy();
    }
  }
}

/** Waits until this many Widgets are Ready. */
export async function allReady(
  plane: ControlPlane,
  size: number,
  from: string,
  signal: AbortSignal,
): Promise<void> {
  const ready = new Set<string>();
  for await (const { metadata, status } of size > 0 ? watchWidgets(plane, from, signal) : []) {
    if (status?.conditions?.some(({ type, status }) => type === "Ready" && status === "True")) {
      ready.add(metadata.name);
    }
    if (ready.size === size) return;
  }
}
