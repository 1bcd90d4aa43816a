// Teaches the redactor the secret values in whatever passes between the operator and the server.
import type { Channel } from "../client/request.ts";
import { issuedToken } from "../client/subresource.ts";
import type { Redactor } from "../events/redactor.ts";
import { type FieldPattern, parsePointer } from "../json/path.ts";
import { isJsonObject } from "../json/value.ts";
import type { Kind } from "../resource/kind.ts";
import { isSecret, sensitiveFieldsOf, textsAt } from "../resource/sensitive.ts";

/** Takes in a Secret's values, a resource's sensitive fields or an issued token: of an object, a list or a JSON patch. */
export function learnSecrets(redactor: Redactor, kind: Kind, body: unknown): void {
  if (isSecret(kind)) return redactor.learn(body);
  const token = issuedToken(body);
  if (typeof token === "string") redactor.learnText(token);
  for (const pattern of sensitiveFieldsOf(kind)) {
    const objects: unknown[] = isJsonObject(body) && Array.isArray(body.items) ? body.items : [body];
    const texts = Array.isArray(body)
      ? body.flatMap((operation) => textsPut(operation, pattern))
      : objects.flatMap((object) => textsAt(object, pattern));
    for (const text of texts) redactor.learnText(text);
  }
}

// A server that refuses a patch quotes the value, and then no object ever shows it.
function textsPut(operation: unknown, pattern: FieldPattern): string[] {
  if (!isJsonObject(operation)) return [];
  const path = parsePointer(String(operation.path));
  const isOnTheWay = path.every((step, index) => (pattern[index] ?? step) === step);
  return isOnTheWay ? textsAt(operation.value, pattern.slice(path.length)) : [];
}

/** A channel that learns from each request, answer and event. */
export function learning(channel: Channel, redactor: Redactor): Channel {
  return {
    namespace: channel.namespace,
    log: (request) => channel.log(request),
    async send(request) {
      learnSecrets(redactor, request.kind, request.body);
      const response = await channel.send(request);
      learnSecrets(redactor, request.kind, response.body);
      return response;
    },
    async watch(request) {
      const events = await channel.watch(request);
      return (async function* () {
        for await (const event of events) {
          learnSecrets(redactor, request.kind, event.object);
          yield event;
        }
      })();
    },
  };
}
