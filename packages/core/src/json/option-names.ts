/** Refuses an option that does not exist. In JavaScript, a misspelt `finalise` would silently skip cleanup. */
export function checkOptionNames(options: object, known: Record<string, true>, owner: string): void {
  const unknown = Object.keys(options).find((name) => !Object.hasOwn(known, name));
  if (unknown === undefined) return;
  throw new TypeError(
    `${owner} has no option ${JSON.stringify(unknown)}. Use: ${Object.keys(known).join(", ")}.`,
  );
}
