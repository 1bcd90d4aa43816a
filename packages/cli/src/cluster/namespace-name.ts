import { isNamespaceName } from "@trimtab/core/description";
import { InvalidArgumentError } from "commander";

/** Takes a namespace's name, for commander. */
export function namespaceName(text: string): string {
  if (isNamespaceName(text)) return text;
  throw new InvalidArgumentError("A namespace's name is up to 63 lower-case letters, digits and dashes.");
}
