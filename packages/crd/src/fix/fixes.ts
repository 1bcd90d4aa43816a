import type { Problem, SourceObject } from "../finding/index.ts";
import { isCrd } from "../input/index.ts";
import { linesOf } from "../review/documents.ts";
import { isList } from "../validate/json.ts";
import { suggestionIn } from "../validate/suggestion.ts";
import { type Edit, Edits, inline, memberAt } from "./edits.ts";

/** One way to mend a problem. */
export interface Fix extends Edit {
  readonly title: string;
}

type Offer = readonly [title: string, edit: Edit | undefined];

const SUGGESTED_LIMIT = 100;

/** The ways to mend a problem of an object that was read from `text`, the likeliest first. */
export function fixesFor(problem: Problem, object: SourceObject, text: string): Fix[] {
  const edits = new Edits(object, linesOf(text));
  const offers = [...ofAnyObject(problem, edits), ...(isCrd(object) ? ofCrd(problem, object, edits) : [])];
  return offers.flatMap(([title, edit]) => (edit ? { title, ...edit } : []));
}

function* ofAnyObject({ code, path, atKey, message }: Problem, edits: Edits): Generator<Offer> {
  const meant = suggestionIn(message);
  if (meant !== undefined && (atKey || code === "enum" || !meant.includes("/"))) {
    yield [`Change to ${inline(meant)}`, atKey ? edits.rename(path, meant) : edits.set(path, meant)];
  }
  if (message.endsWith(" Put it in quotes.")) yield ["Put it in quotes", edits.quote(path)];
  if (code === "unknown-field") yield [`Remove ${inline(path.at(-1))}`, edits.remove(path)];
}

function* ofCrd({ code, path, message }: Problem, { value }: SourceObject, edits: Edits): Generator<Offer> {
  const at = (...steps: (string | number)[]) => memberAt(value, steps);
  const set = (where: Problem["path"], to: unknown, suffix = ""): Offer => [
    `Set ${where.at(-1)}: ${inline(to)}${suffix}`,
    edits.set(where, to),
  ];

  const [, choices] = /\. Use one of: ([\w, -]+)\.$/.exec(message) ?? [];
  for (const choice of choices?.split(", ") ?? []) yield set(path, choice);

  if (code === "bad-name" && path.join() === "metadata,name") {
    const parts = [at("spec", "names", "plural"), at("spec", "group")];
    if (parts.every((part) => typeof part === "string") && parts.join(".") !== at(...path))
      yield set(path, parts.join("."));
  }
  if (code === "not-structural" && message.startsWith("This schema needs a type")) {
    const isMap = (at(...path, "properties") ?? at(...path, "additionalProperties")) !== undefined;
    const types = isMap
      ? ["object"]
      : at(...path, "items")
        ? ["array"]
        : ["string", "integer", "boolean", "object"];
    for (const type of types) yield set([...path, "type"], type);
  }
  if (code === "not-structural" && message.startsWith("An array needs")) {
    yield ["Make it a list of strings", edits.add(path, "{ type: string }")];
  }
  if (code === "forbidden-keyword") yield [`Remove ${inline(path.at(-1))}`, edits.remove(path)];
  if (code === "unbounded") {
    yield set([...path, at(...path, "items") ? "maxItems" : "maxProperties"], SUGGESTED_LIMIT);
  }
  if (code === "no-status-subresource") {
    const subresources = [...path.slice(0, 3), "subresources"];
    const edit =
      edits.add(subresources, "{ status: {} }", "schema") ?? edits.add([...subresources, "status"], "{}");
    yield ["Add the status subresource", edit];
  }
  const versions = at("spec", "versions");
  if (code === "bad-version" && path.join() === "spec,versions" && isList(versions)) {
    const stored = versions.filter((version) => memberAt(version, ["storage"]) === true);
    for (const [index, version] of versions.entries()) {
      if (stored.length > 0 && !stored.includes(version)) continue;
      yield set(
        [...path, index, "storage"],
        stored.length === 0,
        ` in ${inline(memberAt(version, ["name"]) ?? index)}`,
      );
    }
  }
}
