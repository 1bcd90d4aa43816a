/**
 * Orders a merged list as Kubernetes does. Items in `wanted` come in that order. The others keep their order
 * in `before`, and each goes ahead of the next wanted item only if it was ahead of it before. So an item that
 * a patch adds comes first, unless the patch names an existing item above it.
 */
export function orderItems<T>(
  items: readonly T[],
  identify: (item: T) => string,
  wanted: readonly string[],
  before: readonly string[],
): T[] {
  const wantedAt = firstPlaces(wanted);
  const wasAt = firstPlaces(before);
  const entries = items.map((item) => {
    const identity = identify(item);
    return { item, wanted: wantedAt.get(identity), was: wasAt.get(identity) };
  });
  const named = entries.filter((entry) => entry.wanted !== undefined);
  const others = entries.filter((entry) => entry.wanted === undefined);
  named.sort((left, right) => (left.wanted ?? 0) - (right.wanted ?? 0));
  // Last first, so that the next one can be popped.
  others.sort((left, right) => (left.was ?? before.length) - (right.was ?? before.length)).reverse();

  const ordered: T[] = [];
  for (const { item, was = -1 } of named) {
    for (let next = others.at(-1); next?.was !== undefined && next.was < was; next = others.at(-1)) {
      ordered.push(next.item);
      others.pop();
    }
    ordered.push(item);
  }
  return ordered.concat(others.reverse().map(({ item }) => item));
}

/** The index at which each identity first stands. */
export function firstPlaces(identities: readonly string[]): Map<string, number> {
  return new Map(identities.map((identity, index) => [identity, index] as const).reverse());
}
