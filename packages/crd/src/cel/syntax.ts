// A rule's text as a tree. The parser is cel-js's. Its evaluator is not used: it matches with JavaScript's regular
// expressions, cannot be cut off, and knows nothing of lists that compare as sets.
import { Environment, ParseError, type ASTNode } from "@marcbachmann/cel-js";

/** A parsed rule. */
export interface Syntax {
  readonly root: ASTNode;
  /** The items of lists and the keys of maps that have a `?` before them, as in `[?self.?name]`. */
  readonly optionals: ReadonlySet<ASTNode>;
}

let parser: Environment | undefined;

/** Parses a rule, or says why it is no CEL. */
export function parseRule(rule: string): Syntax | string {
  parser ??= new Environment({
    enableOptionalTypes: true,
    unlistedVariablesAreDyn: true,
    limits: { maxListElements: 100_000, maxMapEntries: 100_000 },
  });
  const marks: number[] = [];
  let text = rule;
  // The parser lacks optional entries and `.5`. It stops right at them, so each is respelled and the text read again.
  for (let tries = 0; tries < 1000; tries++) {
    try {
      const root = parser.parse(text).ast;
      const optionals = new Set(
        marks.length > 0 ? nodesOf(root).flatMap((node) => markedIn(node, marks)) : [],
      );
      return optionals.size === marks.length
        ? { root, optionals }
        : "a ? stands before no entry of a list or map";
    } catch (error) {
      if (error instanceof RangeError) return "it is nested too deeply";
      if (!(error instanceof ParseError)) throw error;
      const at = error.range?.start ?? 0;
      const [before, after] = [text.slice(0, at), text.slice(at)];
      if (after.startsWith("?") && /[[{,]$/.test(before.trimEnd())) {
        marks.push(at);
        text = `${before} ${after.slice(1)}`;
      } else if (/^\.\d/.test(after)) {
        text = `${before}0${after}`;
      } else {
        return `${error.summary} at character ${at + 1 - (text.length - rule.length)}`;
      }
    }
  }
  return "it has more than 1000 optional entries";
}

/** Every node of a tree. */
export function nodesOf(part: unknown): ASTNode[] {
  if (Array.isArray(part)) return part.flatMap(nodesOf);
  if (typeof part !== "object" || part === null || !("op" in part)) return [];
  return [part as ASTNode, ...nodesOf((part as ASTNode).args)];
}

/** The entries of a list or map that have one of the marks right before them. */
function markedIn(node: ASTNode, marks: readonly number[]): ASTNode[] {
  const entries =
    node.op === "map" ? node.args : node.op === "list" ? node.args.map((item) => [item, item] as const) : [];
  return entries.flatMap(([first], at) => {
    const after = entries[at - 1]?.[1].end ?? node.start;
    return marks.some((mark) => mark >= after && mark < first.start) ? [first] : [];
  });
}

/** Why the text is not CEL, or `undefined` if it parses. Types and cost are not checked. */
export function syntaxErrorOf(rule: string): string | undefined {
  const parsed = parseRule(rule);
  return typeof parsed === "string" ? parsed : undefined;
}
