// Bodies that Kubernetes allows, but that server-side apply would refuse or fight over, put so that it can take
// them with the same meaning. No I/O.
import { isJsonObject, type JsonObject, type Path, valueAt } from "../../json/value.ts";
import { isBuiltIn } from "../../resource/built-in.ts";
import type { Kind, KubeBody } from "../../resource/kind.ts";
import { foldStringData } from "./applied.ts";
import { invalidChild } from "../../definition/outcome.ts";

const POD_SPECS: readonly Path[] = [
  ["spec"],
  ["template", "spec"],
  ["spec", "template", "spec"],
  ["spec", "jobTemplate", "spec", "template", "spec"],
];

// No object may be much larger than this anyway.
const MOST_EXPANDED = 1_000_000;

/** Puts a body into the form that is applied, in place. */
export function normalize(kind: Kind, body: KubeBody & { aggregationRule?: unknown; rules?: unknown }): void {
  if (!isBuiltIn(kind)) return;
  foldStringData(body);
  // The aggregator fills these in, and each apply of ours would take its users' access away for a moment.
  if (kind.kind === "ClusterRole" && body.aggregationRule) delete body.rules;
  for (const path of POD_SPECS) {
    const pod = valueAt(body, path);
    if (!isJsonObject(pod)) continue;
    for (const container of [pod.initContainers, pod.containers].flat()) {
      if (isJsonObject(container) && Array.isArray(container.env) && container.env.every(isJsonObject))
        container.env = withoutDuplicates(container.env);
    }
  }
}

// The last of a name wins. One in between may refer to an earlier one, as `PATH=$(PATH):/bin` does.
function withoutDuplicates(env: JsonObject[]): JsonObject[] {
  const last = new Map(env.map(({ name }, index) => [name, index]));
  if (last.size === env.length) return env;
  const overridden = new Map<unknown, JsonObject>();
  let room = MOST_EXPANDED;
  const expand = (text: string, name: string | undefined): string => {
    const earlier = name === undefined ? undefined : overridden.get(name);
    if (!earlier) return text;
    const value = typeof earlier.value === "string" ? earlier.value : "";
    room -= value.length;
    if (!earlier.valueFrom && room >= 0) return value;
    const problem = earlier.valueFrom
      ? "which has a valueFrom"
      : `which makes the values longer than ${MOST_EXPANDED} characters`;
    throw invalidChild(
      `The env var ${name} is set twice, and ${text} refers to the first, ${problem}. An apply can hold only ` +
        `one of each name, so give the first another name.`,
    );
  };
  return env.flatMap((given, index) => {
    const { name, value } = given;
    const variable =
      typeof value === "string" ? { ...given, value: value.replace(/\$\$|\$\(([^)]*)\)/g, expand) } : given;
    const wins = last.get(name) === index;
    if (wins) overridden.delete(name);
    else overridden.set(name, variable);
    return wins ? [variable] : [];
  });
}
