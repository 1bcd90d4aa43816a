// A shard's name has the form of a namespace's.
import { DEFAULT_SHARD, isNamespaceName } from "@trimtab/core/description";
import { InvalidArgumentError } from "commander";

/** The shard that selects an object with this label. None can select `default`, which is the label's absence. */
export function shardOfLabel(label: string | undefined): string | undefined {
  if (label === undefined) return DEFAULT_SHARD;
  return label !== DEFAULT_SHARD && isNamespaceName(label) ? label : undefined;
}

/** Takes shards' names for commander, with commas between them or by repeating the option. */
export function shardNames(text: string, earlier: readonly string[] = []): string[] {
  const names = text.split(",").map((word) => word.trim());
  if (names.every(isNamespaceName)) return [...new Set([...earlier, ...names])];
  throw new InvalidArgumentError("A shard's name is 1 to 63 lower-case letters, digits and inner dashes.");
}
