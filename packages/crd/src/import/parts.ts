// Finds the schemas that deserve a name: those that are repeated, and those too large to read in place.
import { chain, childrenOf, type Chain, type Code, type Part } from "./code.ts";

const MOST_INLINE_FIELDS = 12;

// What the code imports or a reader takes for granted.
const RESERVED =
  "Array Boolean Date Error Function Infinity JSON Map NaN Number Object Promise Record Set String";

/** A `const` of the module. */
export interface Declaration {
  readonly name: string;
  readonly code: Code;
}

/** A name from a CRD as an identifier in PascalCase. It may be empty. */
export function identifier(text: string): string {
  const words = text
    .slice(0, 60)
    .replace(/^[^A-Za-z]+/, "")
    .split(/[^A-Za-z0-9]+/);
  return words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
}

/** The parts of one module, and its names. */
export class Parts {
  readonly #byCode = new Map<string, Part>();
  readonly #taken = new Set(RESERVED.split(" "));
  readonly #nextNumber = new Map<string, number>();

  /** The part for some code, which is the same part for the same code. */
  share(code: Chain, names: readonly string[]): Part {
    const text = JSON.stringify(code, (name, value: unknown) =>
      name === "head" && typeof value === "object" ? (value as Part).id : value,
    );
    const part = this.#byCode.get(text) ?? { id: this.#byCode.size, code, suggestions: [] };
    this.#byCode.set(text, part);
    part.suggestions.push(names);
    return part;
  }

  /** Takes the first of some names that is free, or else numbers the first. */
  claim(names: readonly string[]): string {
    const stem = names.find((name) => name !== "") ?? "Field";
    let name = [...names, stem].find((candidate) => candidate !== "" && !this.#taken.has(candidate));
    for (let number = this.#nextNumber.get(stem) ?? 2; name === undefined; number++) {
      if (!this.#taken.has(stem + number)) name = stem + number;
      this.#nextNumber.set(stem, number + 1);
    }
    this.#taken.add(name);
    return name;
  }

  /** Replaces each part by a name or by its code. A name is declared before its first use. */
  resolve(exports: readonly Declaration[]): { named: Declaration[]; exports: Declaration[] } {
    const uses = countUses(exports.map(({ code }) => code));
    const named: Declaration[] = [];
    const resolved = new Map<Part, Chain>();

    const resolvePart = (part: Part): Chain => {
      const known = resolved.get(part);
      if (known) return known;
      let code = resolveChain(part.code);
      if ((uses.get(part) ?? 0) > 1 || countFields(code) > MOST_INLINE_FIELDS) {
        const name = this.claim(commonest(part.suggestions));
        named.push({ name, code });
        code = chain(name);
      }
      resolved.set(part, code);
      return code;
    };
    const resolveChain = ({ head, calls }: Chain): Chain => {
      const start = typeof head === "string" ? chain(head) : resolvePart(head);
      const own = calls.map(({ method, args }) => ({ method, args: args.map(resolveCode) }));
      return chain(start.head, ...start.calls, ...own);
    };
    const resolveCode = (code: Code): Code => {
      if (code.is === "chain") return resolveChain(code);
      if (code.is !== "object") return code;
      return { ...code, members: code.members.map(([name, value]) => [name, resolveCode(value)]) };
    };
    return { exports: exports.map(({ name, code }) => ({ name, code: resolveCode(code) })), named };
  }
}

// A part inside a repeated part is written once, and so counts once.
function countUses(roots: readonly Code[]): Map<Part, number> {
  const uses = new Map<Part, number>();
  const visit = (code: Code) => {
    if (code.is === "chain" && typeof code.head !== "string") {
      const earlier = uses.get(code.head) ?? 0;
      uses.set(code.head, earlier + 1);
      if (earlier === 0) visit(code.head.code);
    }
    childrenOf(code).forEach(visit);
  };
  roots.forEach(visit);
  return uses;
}

function countFields(code: Code): number {
  const own = code.is === "object" && code.tall ? code.members.length : 0;
  return childrenOf(code).reduce((sum, child) => sum + countFields(child), own);
}

// SecretRef also counts where the field is ProxySecretRef.
function commonest(suggestions: Part["suggestions"]): readonly string[] {
  const counts = new Map<string, number>();
  for (const [name = ""] of suggestions) {
    for (const { index } of name.matchAll(/[A-Z]/g)) {
      const ending = name.slice(index);
      counts.set(ending, (counts.get(ending) ?? 0) + 1);
    }
  }
  const count = ([name = ""]: readonly string[]) => counts.get(name) ?? 0;
  return suggestions.reduce((best, names) => (count(names) > count(best) ? names : best));
}
