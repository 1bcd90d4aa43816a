import type { Link } from "./resource.ts";

/** Makes relative specifiers. `extension` takes the place of `.ts`, since projects differ in that. */
export function linkWith(extension: string): Link {
  return (from, to) => {
    const here = from.split("/").slice(0, -1);
    const there = to.replace(/\.ts$/, extension).split("/");
    while (here.length > 0 && here[0] === there[0]) {
      here.shift();
      there.shift();
    }
    return ("../".repeat(here.length) || "./") + there.join("/");
  };
}
