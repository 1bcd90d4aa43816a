// `ctx.applyAll`: a whole model, tried out first, so that one refused object leaves all of them as they are.
import { ApiError } from "../client/errors.ts";
import type { KubeObject } from "../resource/kind.ts";
import type { Declaration } from "./declaration.ts";
import type { DesiredObject, FieldSource } from "../definition/desired-state.ts";
import { Interruption, TerminalError } from "../definition/outcome.ts";

/** One object of a model, and the two ways to send it. */
export interface Step {
  readonly desired: DesiredObject;
  readonly child: Declaration;
  rehearse(): Promise<unknown>;
  apply(): Promise<KubeObject>;
}

// What others live in, then what they refer to, then the rest.
const WAVES = [
  ["Namespace", "CustomResourceDefinition"],
  ["ConfigMap", "Secret", "ServiceAccount", "PersistentVolumeClaim", "Role", "ClusterRole"],
];

/** Gives the live objects, in the model's order. */
export async function applyAll(steps: readonly Step[]): Promise<KubeObject[]> {
  const attempt = <T>(step: Step, send: Promise<T>): Promise<T> =>
    send.catch((error: unknown) => Promise.reject(blame(step.desired, error) ?? (error as Error)));
  if (steps.length > 1) await all(steps.map((step) => attempt(step, step.rehearse().catch(unlessPremature))));

  const live: KubeObject[] = [];
  const waveOf = ({ child }: Step): number => WAVES.findIndex((kinds) => kinds.includes(child.kind.kind));
  for (const wave of [...WAVES.keys(), -1]) {
    await all(
      steps.map(async (step, index) => {
        if (waveOf(step) === wave) live[index] = await attempt(step, step.apply());
      }),
    );
  }
  return live;
}

// The first failure in the model's order, so that the condition does not change from run to run.
async function all(promises: readonly Promise<unknown>[]): Promise<void> {
  const failure = (await Promise.allSettled(promises)).find((result) => result.status === "rejected");
  if (failure) throw failure.reason;
}

// An object may be refused only because another of the model, such as its namespace, is not there yet.
function unlessPremature(error: unknown): void {
  if (error instanceof Interruption && error.reason === "KindNotServed") return;
  if (!(error instanceof ApiError) || (error.code !== 403 && error.code !== 404)) throw error;
}

function blame(desired: DesiredObject, error: unknown): TerminalError | undefined {
  if (!(error instanceof ApiError) || error.transient || (error.reason !== "Invalid" && error.code !== 400)) {
    return undefined;
  }
  // A field that does not fit the kind's schema is named only in the text.
  const field =
    error.causes.find(({ field }) => field)?.field ?? /[ :]\.([^\s:]+): /.exec(error.message)?.[1];
  const source = sourceNear(desired, field ?? "");
  if (!source) return undefined;
  const place = `Layer ${JSON.stringify(source.layer)}${source.line === undefined ? "" : `, line ${source.line}`}`;
  return new TerminalError(`${place}: ${error.message}`, { reason: "InvalidLayer", cause: error });
}

// The server writes `data[a.b]` and `containers[name="web"]`, and may name a field that is missing.
function sourceNear(desired: DesiredObject, field: string): FieldSource | undefined {
  const steps = (field.match(/\[[^\]]*\]|\.?[^.[]+/g) ?? []).map((step) => {
    const [, key, value] = /^\[(\w+)="?([^",]*)"?(?:,.*)?\]$/.exec(step) ?? [];
    if (key) return `[${key}=${value}]`;
    return /^\[(?!\d+\])/.test(step) ? `[${JSON.stringify(step.slice(1, -1))}]` : step;
  });
  for (let length = steps.length; length > 0; length--) {
    try {
      const source = desired.sourceOf(steps.slice(0, length).join(""));
      if (source) return source;
    } catch {
      // The server's spelling is no path of ours, and that of the field above may be.
    }
  }
  return desired.sourceOf();
}
