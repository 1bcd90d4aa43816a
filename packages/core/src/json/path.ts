import { isJsonObject, member, setMember } from "./value.ts";

/** The way to a field: member names and list indexes. */
export type Path = readonly (string | number)[];

/** The way to some fields. `null` stands for every item of a list, or every value of a map. */
export type FieldPattern = readonly (string | null)[];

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

/** The steps of a path as a JSON patch spells it. List indexes stay text. */
export function parsePointer(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** The field at the end of a path, if there is one. */
export function valueAt(value: unknown, path: Path): unknown {
  return path.reduce<unknown>((current, step) => {
    if (typeof step === "number") return Array.isArray(current) ? current[step] : undefined;
    return isJsonObject(current) ? member(current, step) : undefined;
  }, value);
}

/** Sets the field at a path in place, making the objects on the way. `undefined` removes it. */
export function setAt(value: unknown, path: Path, field: unknown): void {
  const [step, ...rest] = path;
  if (Array.isArray(value) && typeof step === "number") {
    if (rest.length > 0) setAt(value[step], rest, field);
    else value.splice(step, 1, ...(field === undefined ? [] : [field]));
  } else if (isJsonObject(value) && typeof step === "string") {
    if (rest.length === 0)
      return field === undefined ? void delete value[step] : setMember(value, step, field);
    if (field !== undefined && !member(value, step)) setMember(value, step, {});
    setAt(member(value, step), rest, field);
  }
}
