// What one schema asks of a value, apart from its type and its fields.
import { canonical, type OpenApiSchema, type ValidationRule } from "../input/index.ts";
import { breaking, type Change, type Pair, shown } from "./change.ts";

type Schemas = Pair<OpenApiSchema>;

const REFUSED = "so values that were valid may be refused.";
// These say nothing that the type does not.
const IDLE_FORMATS = new Set(["", "int64", "double", "password"]);

/** The constraints that were added or tightened. */
export function* tightenedConstraints(pair: Schemas): Generator<Change> {
  yield* enums(pair);
  yield* numberBound(pair, "minimum", "exclusiveMinimum", 1);
  yield* numberBound(pair, "maximum", "exclusiveMaximum", -1);
  yield* sizes(pair);
  yield* forms(pair);
  yield* rules(pair);
  yield* junctors(pair);
}

function* enums(pair: Schemas): Generator<Change> {
  const { enum: before = [] } = pair.old;
  const { enum: after = [] } = pair.new;
  if (after.length === 0) return;
  if (before.length === 0) {
    yield breaking(pair, ["new", "enum"], "enum-tightened", `is now limited to ${shown(after)}, ${REFUSED}`);
  }
  const allowed = new Set(after.map(canonical));
  const lost = before.filter((value) => !allowed.has(canonical(value)));
  if (lost.length === 0) return;
  const list = `${lost.slice(0, 10).map(shown).join(", ")}${lost.length > 10 ? ", …" : ""}`;
  yield breaking(pair, ["new", "enum"], "enum-tightened", `no longer allows ${list}.`);
}

// `sign` turns a maximum into a minimum.
function* numberBound(
  pair: Schemas,
  keyword: "minimum" | "maximum",
  exclusive: "exclusiveMinimum" | "exclusiveMaximum",
  sign: 1 | -1,
): Generator<Change> {
  const boundOf = (schema: OpenApiSchema) => {
    const given = schema[keyword];
    const open = schema[exclusive] === true;
    if (given === undefined) return { least: -Infinity, open: false, text: "none" };
    const text = open ? `${given}, exclusive` : String(given);
    if (schema.type !== "integer") return { least: sign * given, open, text };
    // Above 2^53, adding 1 to a number may change nothing.
    const least = open ? BigInt(Math.floor(sign * given)) + 1n : BigInt(Math.ceil(sign * given));
    return { least, open: false, text };
  };
  const [before, after] = [boundOf(pair.old), boundOf(pair.new)];
  if (after.least > before.least || (after.least === before.least && after.open && !before.open)) {
    yield tightened(pair, keyword, before.text, after.text);
  }
}

function* sizes(pair: Schemas): Generator<Change> {
  for (const size of ["Length", "Items", "Properties"] as const) {
    const [least, most] = [`min${size}`, `max${size}`] as const;
    if ((pair.new[least] ?? 0) > (pair.old[least] ?? 0)) {
      yield tightened(pair, least, pair.old[least], pair.new[least]);
    }
    if ((pair.new[most] ?? Infinity) < (pair.old[most] ?? Infinity)) {
      yield tightened(pair, most, pair.old[most], pair.new[most]);
    }
  }
  const step = pair.old.multipleOf ?? (pair.old.type === "integer" ? 1 : NaN);
  if (pair.new.multipleOf !== undefined && !Number.isInteger(step / pair.new.multipleOf)) {
    yield tightened(pair, "multipleOf", pair.old.multipleOf, pair.new.multipleOf);
  }
}

function tightened(
  pair: Schemas,
  keyword: string,
  before?: string | number,
  after?: string | number,
): Change {
  const predicate = `has a tighter ${keyword}: ${after} (it was ${before ?? "none"}), ${REFUSED}`;
  return breaking(pair, ["new", keyword], "bound-tightened", predicate);
}

// Whether one pattern admits all that another does is not worked out, so any new one counts.
function* forms(pair: Schemas): Generator<Change> {
  for (const keyword of ["pattern", "format"] as const) {
    const [before, after = ""] = [pair.old[keyword], pair.new[keyword]];
    if (after === "" || after === before || (keyword === "format" && IDLE_FORMATS.has(after))) continue;
    const was = before ? shown(before) : "none";
    const predicate = `has the new ${keyword} ${shown(after)} (it was ${was}), ${REFUSED}`;
    yield breaking(pair, ["new", keyword], `${keyword}-changed`, predicate);
  }
}

function* rules(pair: Schemas): Generator<Change> {
  const keyword = "x-kubernetes-validations";
  const known = new Set(pair.old[keyword]?.map(meaningOf));
  for (const [index, rule] of (pair.new[keyword] ?? []).entries()) {
    if (known.has(meaningOf(rule))) continue;
    const predicate = `has the new rule ${shown(rule.rule.trim())}, ${REFUSED}`;
    yield breaking(pair, ["new", keyword, index, "rule"], "rule-added", predicate);
  }
}

// A rule that was only wrapped or spaced anew is the same rule.
function meaningOf({ rule, optionalOldSelf = false }: ValidationRule): string {
  const tokens = rule.match(/"(?:[^"\\]|\\[^])*"?|'(?:[^'\\]|\\[^])*'?|\/\/.*|\w+|\S/g) ?? [];
  return JSON.stringify([optionalOldSelf, tokens.filter((token) => !token.startsWith("//"))]);
}

function* junctors(pair: Schemas): Generator<Change> {
  const branches = (schema: OpenApiSchema, keyword: "allOf" | "anyOf" | "oneOf" | "not") =>
    new Set([schema[keyword] ?? []].flat().map(canonical));
  const within = (some: Set<string>, all: Set<string>) => [...some].every((branch) => all.has(branch));

  for (const keyword of ["allOf", "anyOf", "oneOf", "not"] as const) {
    const [before, after] = [branches(pair.old, keyword), branches(pair.new, keyword)];
    const [noneAdded, noneRemoved] = [within(after, before), before.size > 0 && within(before, after)];
    const harmless = {
      allOf: noneAdded,
      not: noneAdded,
      anyOf: noneRemoved || (pair.new["x-kubernetes-int-or-string"] === true && within(INT_OR_STRING, after)),
      oneOf: noneAdded && noneRemoved,
    };
    if (after.size === 0 || harmless[keyword]) continue;
    yield breaking(
      pair,
      ["new", keyword],
      "constraint-changed",
      `has a new or changed ${keyword}, ${REFUSED}`,
    );
  }
}

// controller-gen spells out what x-kubernetes-int-or-string says.
const INT_OR_STRING = new Set([{ type: "integer" }, { type: "string" }].map(canonical));
