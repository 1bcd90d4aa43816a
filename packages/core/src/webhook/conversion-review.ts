// From a ConversionReview to its answer.
import { describeObject } from "@trimtab/protocol/record";
import { describeError, safeText } from "../events/serialize.ts";
import type { EventStream } from "../events/stream.ts";
import { learnSecrets } from "../record/secrets.ts";
import type { Redactor } from "../redaction/redactor.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";
import { textsAt } from "../resource/sensitive.ts";
import { LOST_ANNOTATION, readLost } from "./lost-fields.ts";
import { convert, type ConversionDefinition } from "./conversion.ts";
import { protectIntegers } from "./exact-integers.ts";
import { parseConversion } from "./review.ts";
import { refuseNewEntries, seal, unseal, type Keyring } from "./sealing.ts";

/** Answers the text of one ConversionReview. @throws MalformedReview */
export function answerConversion(
  definition: ConversionDefinition,
  text: string,
  events: EventStream,
  keyring?: Keyring,
): string {
  const started = performance.now();
  const integers = protectIntegers();
  const { uid, desiredAPIVersion, objects } = parseConversion(integers.protect(text));
  const report = { type: "conversion", webhook: definition.name, objects: objects.length } as const;
  const answer = (response: object) =>
    JSON.stringify({ apiVersion: "apiextensions.k8s.io/v1", kind: "ConversionReview", response });

  let current: KubeObject | undefined;
  try {
    const convertedObjects = objects.map((object) => {
      current = object;
      const isKeyless = definition.isSensitive && keyring?.keys.length === 0;
      const arrived = isKeyless && readLost(object);
      if (keyring) unseal(object, versionsOnTheWay(definition, object, desiredAPIVersion), keyring);
      rewriteLost(object, integers.protect);
      const converted = convert(definition, object, desiredAPIVersion);
      rewriteLost(converted, integers.restore);
      if (arrived) refuseNewEntries(converted, arrived, keyring);
      if (keyring) seal(converted, keyring);
      return converted;
    });
    const reply = integers.restore(answer({ uid, result: { status: "Success" }, convertedObjects }));
    events.emit({ ...report, duration: performance.now() - started });
    return reply;
  } catch (thrown) {
    const { namespace, name = "" } = current?.metadata ?? {};
    const redactor = events.redactor.forObject(namespace);
    if (current) learn(definition, current, redactor);
    const cause = describeError(thrown, redactor);
    const object = describeObject({ kind: definition.kind.kind, namespace, name });
    const message = safeText(`Cannot convert ${object} to ${desiredAPIVersion}: ${cause.message}`, redactor);
    events.emit({ ...report, duration: performance.now() - started, error: { ...cause, message } });
    return answer({ uid, result: { status: "Failure", message } });
  }
}

function versionsOnTheWay({ kind }: ConversionDefinition, from: KubeObject, to: string): string[] {
  const stops = [kind.apiVersion, to].filter((apiVersion) => apiVersion !== from.apiVersion);
  return stops.map((apiVersion) => apiVersion.slice(kind.group.length + 1));
}

// An error may quote a sensitive field, and the annotation of lost fields may hold one.
function learn(
  { kind: hub, isSensitive }: ConversionDefinition,
  object: KubeObject,
  redactor: Redactor,
): void {
  const { otherVersions = {} } = hub as { otherVersions?: Record<string, Kind> };
  const kind = Object.values(otherVersions).find(({ apiVersion }) => apiVersion === object.apiVersion);
  learnSecrets(redactor, kind ?? hub, object);
  const losses = isSensitive ? Object.values(readLost(object)).flat() : [];
  for (const text of losses.flatMap(({ value }) => textsAt(value, []))) redactor.learnText(text);
}

// The annotation is JSON inside a string, so its integers need the same care.
function rewriteLost({ metadata: { annotations } }: KubeObject, rewrite: (json: string) => string): void {
  const lost = annotations?.[LOST_ANNOTATION];
  if (annotations && typeof lost === "string") annotations[LOST_ANNOTATION] = rewrite(lost);
}
