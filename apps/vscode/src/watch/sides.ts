import { CUT, printable, REDACTED } from "@trimtab/protocol/record";
import { type DiffLine, diffOfWrite, type ShownWrite } from "@trimtab/protocol/yaml-diff";

/** An object's YAML before and after a write, or nothing if the record shows no change. */
export function sidesOf(write: ShownWrite): [before: string, after: string] | undefined {
  const lines = diffOfWrite(write, { context: Infinity });
  if (lines.length === 0) return undefined;
  const removed = new Set(lines.filter(({ type }) => type === "removed").map(({ text }) => text));
  const textOf = ({ type, text }: DiffLine) => {
    if (type === "collapsed") return `# ${text}`;
    // The editor compares the texts anew, and would see no change between two hidden values.
    const isHidden = text.includes(REDACTED) || text.includes(CUT);
    return type === "added" && isHidden && removed.has(text) ? `${text} # changed` : text;
  };
  const without = (...types: DiffLine["type"][]) =>
    printable(lines.flatMap((line) => (types.includes(line.type) ? [] : `${textOf(line)}\n`)).join(""));
  return [without("added", "collapsed"), without("removed")];
}
