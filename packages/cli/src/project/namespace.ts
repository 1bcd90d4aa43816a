import type { Operator } from "@trimtab/core";
import { usualNamespaceOf } from "@trimtab/core/internal";

/** Where an operator is deployed: where the user says, or where its Service is, or in a namespace of its own. */
export function homeOf(operator: Operator, given?: string): string {
  const named = given ?? operator["~options"].webhookServer?.service?.namespace;
  return named ?? usualNamespaceOf(operator.name);
}
