// Kinds and objects, as kubectl lets people spell them.
import { SHORT_NAMES } from "@trimtab/core/short-names";
import type { KindInfo } from "@trimtab/protocol/record";
import { UsageError } from "../failure.ts";

/** A kind, and perhaps one object of it, as the user typed them. */
export interface Spelling {
  readonly kind: string;
  readonly name?: string;
}

/** What is known of a kind's names. Of a child's kind, that is only what an object of it says. */
export type KindNames = Pick<KindInfo, "apiVersion" | "kind"> & Partial<KindInfo>;

/** Reads `KIND`, `KIND/NAME` or `KIND NAME`. */
export function parseSpelling(first: string, second?: string): Spelling {
  const parts = [...first.split("/"), ...(second === undefined ? [] : [second])];
  const [kind, name] = parts;
  if (!kind || name === "" || parts.length > 2 || name?.includes("/")) {
    throw new UsageError(
      `${JSON.stringify([first, second].join(" ").trim())} does not name an object.`,
      "Write KIND/NAME, as in website/hello, and give a namespace with -n.",
    );
  }
  return name === undefined ? { kind } : { kind, name };
}

/** Whether the text names the kind: by any of its names in any case, alone or before `.GROUP` or `.VERSION.GROUP`. */
export function namesKind(text: string, names: KindNames): boolean {
  const [word = "", ...rest] = text.toLowerCase().split(".");
  const kind = names.kind.toLowerCase();
  const plurals = names.plural ? [names.plural] : [`${kind}s`, `${kind}es`, kind.replace(/y$/, "ies")];
  const [version, group = ""] = names.apiVersion.split("/").reverse();
  const shortNames =
    names.shortNames ??
    plurals.flatMap((plural) => SHORT_NAMES.get(group ? `${plural}.${group}` : plural) ?? []);
  if (![kind, names.singular, ...plurals, ...shortNames].includes(word)) return false;

  const qualifier = rest.join(".");
  // kubectl takes the beginning of a group too, as in `certificates.cert`.
  return group.startsWith(qualifier) || qualifier === `${version}.${group}`;
}

/** The spelling that fits no other kind: `websites.example.com`. */
export function fullSpelling({ apiVersion, kind, plural }: KindNames): string {
  const [, group] = apiVersion.split("/").reverse();
  return [plural ?? kind.toLowerCase(), group].filter(Boolean).join(".");
}
