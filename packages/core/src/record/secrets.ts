// Teaches the redactor the secret values in whatever passes between the operator and the server.
import type { Observer } from "../client/request.ts";
import { issuedToken } from "../client/subresource.ts";
import { isJsonObject } from "../json/value.ts";
import type { Redactor } from "../redaction/redactor.ts";
import type { Kind } from "../resource/kind.ts";
import { isSecret, sensitiveTextsIn } from "../resource/sensitive.ts";
import { learnCopies, markedCopiesOf, type Route } from "./copies.ts";

/**
 * Takes in a Secret's values, a resource's sensitive fields, an issued token, and fields that are marked as holding
 * a copy: of an object, a list or a JSON patch.
 */
export function learnSecrets(
  redactor: Redactor,
  kind: Kind,
  body: unknown,
  copiesOf: (object: unknown) => readonly Route[] = markedCopiesOf,
): void {
  const objects: unknown[] = isJsonObject(body) && Array.isArray(body.items) ? body.items : [body];
  for (const object of objects) learnCopies(redactor, object, copiesOf(object));
  if (isSecret(kind)) return redactor.learn(body);
  const token = issuedToken(body);
  if (typeof token === "string") redactor.learnText(token);
  for (const object of objects) for (const text of sensitiveTextsIn(kind, object)) redactor.learnText(text);
}

/** The observer of a caller that is no run. It only teaches a redactor. */
export function teaching(redactor: Redactor): Observer {
  return { learn: (kind, body) => learnSecrets(redactor, kind, body) };
}
