/** The token and the view in a dashboard's address, or in its fragment, if they are there. */
export function readAddress(address: string): { token: string; view: string | undefined } | undefined {
  const fragment = /^(?:https?:\/\/[^#\s]*)?#(token=.*)$/s.exec(address)?.[1];
  if (fragment === undefined) return undefined;
  const fields = new URLSearchParams(fragment);
  return { token: fields.get("token") ?? "", view: fields.get("view")?.replace(/^#?\/?/, "") };
}
