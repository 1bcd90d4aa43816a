import { isJsonObject, member } from "./value.ts";

/** The way to a field: member names and list indexes. */
export type Path = readonly (string | number)[];

/** A path as Kubernetes prints it: `spec.ports[0].name`, `metadata.labels["app.kubernetes.io/name"]`. */
export function formatPath(path: Path): string {
  return path
    .map((step, index) => {
      if (typeof step === "number") return `[${step}]`;
      if (!/^[A-Za-z_$][\w$-]*$/.test(step)) return `[${JSON.stringify(step)}]`;
      return index === 0 ? step : `.${step}`;
    })
    .join("");
}

const STEP = /(?:^|\.)([^.[\]]+)|\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]|\[([^=[\]"]+)=([^\]]*)\]/gy;

/**
 * The way to a field of `value`, or `undefined` if it has none. The text is as `formatPath` gives it, and a
 * list's item can also be picked by a member: `spec.containers[name=web].image`.
 */
export function resolvePath(value: unknown, text: string): Path | undefined {
  const steps = [...text.matchAll(STEP)];
  if (text === "" || steps.reduce((length, [step]) => length + step.length, 0) !== text.length) {
    throw new TypeError(
      `${JSON.stringify(text)} is not a field's path. Write it as in spec.replicas, ` +
        `spec.containers[name=web].image or metadata.labels["example.com/tier"].`,
    );
  }
  const path: (string | number)[] = [];
  let current = value;
  for (const [, name, index, quoted, key = "", wanted] of steps) {
    const isPicked = (item: unknown): boolean => isJsonObject(item) && String(member(item, key)) === wanted;
    const picked = wanted !== undefined && Array.isArray(current) ? current.findIndex(isPicked) : -1;
    const step = name ?? (quoted ? (JSON.parse(quoted) as string) : index ? Number(index) : picked);
    current = valueAt(current, [step]);
    if (current === undefined) return undefined;
    path.push(step);
  }
  return path;
}

/** The field at the end of a path, if there is one. */
export function valueAt(value: unknown, path: Path): unknown {
  return path.reduce<unknown>((current, step) => {
    if (typeof step === "number") return Array.isArray(current) ? current[step] : undefined;
    return isJsonObject(current) ? member(current, step) : undefined;
  }, value);
}
