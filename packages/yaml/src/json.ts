/** Where each object starts, if the text is nothing but JSON objects, as `jq` prints them. */
export function jsonObjectsIn(text: string): number[] | undefined {
  const starts: number[] = [];
  for (let start = 0, at = 0, depth = 0, inString = false; at < text.length; at++) {
    const character = text.charAt(at);
    if (inString) {
      if (character === "\\") at++;
      else inString = character !== '"';
    } else if (character === "{") {
      if (depth++ === 0) start = at;
    } else if (depth === 0) {
      if (!" \t\n".includes(character)) return undefined;
    } else if (character === '"') {
      inString = true;
    } else if (character === "}" && --depth === 0) {
      if (!isJson(text.slice(start, at + 1))) return undefined;
      starts.push(start);
    }
    if (depth > 0 && at >= text.length - 1) return undefined;
  }
  return starts.length > 0 ? starts : undefined;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
