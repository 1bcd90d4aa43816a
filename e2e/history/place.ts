// Reads and writes one place in an object. It shares no code with the runtime that it helps to judge.

/** The way to a place. `{ name }` picks the item of a list that has this name. */
export type Place = readonly (string | { readonly name: string })[];

type Members = Record<string, unknown>;

/** The value at a place, or `undefined`. */
export function readAt(value: unknown, [step, ...rest]: Place): unknown {
  if (step === undefined || value === undefined) return value;
  if (typeof step === "string") {
    return readAt(Object.hasOwn(value as Members, step) ? (value as Members)[step] : undefined, rest);
  }
  const item = (value as Members[]).find(({ name }) => name === step.name);
  return readAt(item, rest);
}

/** A copy of `whole` with `value` at a place. `undefined` removes what is there. */
export function withValue<T>(whole: T, place: Place, value: unknown): T {
  const [step, ...rest] = place;
  if (step === undefined) return value as T;
  if (value === undefined && readAt(whole, place) === undefined) return whole;
  const current = readAt(whole, [step]);
  const inner = withValue(current, rest, value);
  if (typeof step === "string") return { ...whole, [step]: inner };
  const items = (whole ?? []) as unknown[];
  const replacement = inner === undefined ? [] : [{ ...inner, ...step }];
  const index = current === undefined ? items.length : items.indexOf(current);
  return items.toSpliced(index, 1, ...replacement) as T;
}
