const NOTHING = {};

/**
 * The same as `{ ...base, ...more }`, for code that runs for every object or request. In Node 20 a literal that begins
 * with a spread and then gains a key makes a new hidden class each time, which only a full collection frees. One that
 * begins with anything else, or only replaces keys, does not.
 */
export function extended<TBase extends object | undefined, const TMore extends object | undefined>(
  base: TBase,
  more: TMore,
): NonNullable<TBase> & TMore {
  return { ...NOTHING, ...base, ...more } as NonNullable<TBase> & TMore;
}
