import { checkName, DEFAULT_SHARD } from "@trimtab/core/description";
import { InvalidArgumentError } from "commander";

/** Whether an operator can run as a shard of this name. */
export function isShardName(name: string): boolean {
  try {
    checkName(name, "The shard");
    return true;
  } catch {
    return false;
  }
}

/** The shard that selects an object with this label. None can select `default`, which is the label's absence. */
export function shardOfLabel(label: string | undefined): string | undefined {
  if (label === undefined) return DEFAULT_SHARD;
  return label !== DEFAULT_SHARD && isShardName(label) ? label : undefined;
}

/** Takes shards' names for commander, with commas between them or by repeating the option. */
export function shardNames(text: string, earlier: readonly string[] = []): string[] {
  const names = text.split(",").map((word) => word.trim());
  if (names.every(isShardName)) return [...new Set([...earlier, ...names])];
  throw new InvalidArgumentError("A shard's name is 1 to 63 lower-case letters, digits and inner dashes.");
}
