import type { OpenApiSchema } from "@trimtab/crd/input";
import { checkValue } from "@trimtab/crd/validate";
import { formatPath } from "@trimtab/protocol/record";

/** Why the API server would refuse a value, CEL rules included. Nothing if it fits. */
export function misfitsOf(value: unknown, schema: OpenApiSchema): string[] {
  return checkValue(value, schema)
    .filter(({ severity }) => severity === "error")
    .map(({ path, message }) => (path.length > 0 ? `${formatPath(path)}: ${message}` : message));
}
