import { equal, isJsonObject, member } from "@trimtab/core/json";
import type { OpenApiSchema } from "@trimtab/crd/input";
import { below } from "./generate.ts";

/** The fields in which two values differ, in paths that hold for any object: `spec.ports[*].tls`, `spec.env.*`. */
export function differences(a: unknown, b: unknown, schema: OpenApiSchema | undefined, path = ""): string[] {
  if (equal(a, b)) return [];
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length && schema?.items) {
    return a.flatMap((item, index) => differences(item, b[index], schema.items, `${path}[*]`));
  }
  if (!isJsonObject(a) || !isJsonObject(b)) return [path];
  const { properties = {}, additionalProperties: values } = schema ?? {};
  return Object.keys({ ...a, ...b }).flatMap((name) => {
    const [left, right] = [member(a, name), member(b, name)];
    if (Object.hasOwn(properties, name)) return differences(left, right, properties[name], below(path, name));
    if (typeof values === "object") return differences(left, right, values, below(path, "*"));
    return equal(left, right) ? [] : [path || name];
  });
}
