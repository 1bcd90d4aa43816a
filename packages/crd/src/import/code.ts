// The few kinds of expression that imported code is made of. Text from a CRD enters only through `json`,
// and is only ever printed as a quoted string.

/** An expression. */
export type Code =
  | { readonly is: "token"; readonly source: string }
  | { readonly is: "text"; readonly text: string }
  | { readonly is: "list"; readonly items: readonly Code[] }
  | { readonly is: "object"; readonly members: readonly Member[]; readonly tall: boolean }
  | Chain;

/** A member of an object. */
export type Member = readonly [name: string, value: Code];

/** Method calls on a name, or on a part that may be given one. */
export interface Chain {
  readonly is: "chain";
  readonly head: string | Part;
  readonly calls: readonly Call[];
}

/** One method call. */
export interface Call {
  readonly method: string;
  readonly args: readonly Code[];
}

/** A schema that may stand in several places. */
export interface Part {
  readonly id: number;
  readonly code: Chain;
  /** For each place where it was met, the names that would suit it, best first. */
  readonly suggestions: (readonly string[])[];
}

/** Source code of our own. */
export function token(source: string): Code {
  return { is: "token", source };
}

/** A JSON value, or `undefined`. */
export function json(value: unknown): Code {
  if (typeof value === "string") return { is: "text", text: value };
  if (Array.isArray(value)) return { is: "list", items: value.map(json) };
  if (typeof value !== "object" || value === null) return token(String(value));
  const members = Object.entries(value).map(([name, member]): Member => [name, json(member)]);
  return { is: "object", members, tall: false };
}

/** An object with a line for each member. Those that are `undefined` are left out. */
export function block(members: Iterable<readonly [string, Code | undefined]>): Code {
  const present = [...members].filter((member): member is Member => member[1] !== undefined);
  return { is: "object", members: present, tall: present.length > 0 };
}

/** A method call. */
export function call(method: string, ...args: Code[]): Call {
  return { method, args };
}

/** Calls on a name or a part. */
export function chain(head: string | Part, ...calls: Call[]): Chain {
  return { is: "chain", head, calls };
}

/** The expressions directly inside one. */
export function childrenOf(code: Code): readonly Code[] {
  if (code.is === "list") return code.items;
  if (code.is === "object") return code.members.map(([, value]) => value);
  return code.is === "chain" ? code.calls.flatMap(({ args }) => args) : [];
}
