// Whose secrets are hidden from whom. Each object has a redactor of its own, which knows what its runs have read and
// written. If all shared one, a tenant's `postgres` would blank out that word for the others, who could test guesses.
import { hash } from "node:crypto";
import { isJsonObject } from "../json/value.ts";
import { searchDecoded } from "./encodings.ts";
import { excerptsIn, withoutUnexpectedToken } from "./excerpts.ts";
import { formsOfCopy, formsOfValue, SHORTEST } from "./forms.ts";
import { type Filter, KnownValues } from "./known-values.ts";
import { blankOut, type Span } from "./spans.ts";
import { urlPasswordsIn } from "./url-passwords.ts";

const SHORTEST_IN_NAME = 12;
// A handler can carry a value over to another object. One this long is neither a word nor a guess, so it is also
// hidden for the objects nearby.
const SHORTEST_SHARED = 16;
// In characters: of each of the operator's two sets, and of an object's values that its runs no longer meet.
const MOST_OF_OPERATOR = 4 * 1024 * 1024;
const SPARE_OF_OBJECT = 4 * 1024;
// No namespace has either name.
const EVERYONE = "*";
const CLUSTER_SCOPE = "";

/** What an operator and all its objects know together. */
interface Shared {
  /** The operator's own namespace. Its Secrets are no tenant's. */
  readonly home: string | undefined;
  /** What was read or written for no object. */
  readonly operators: KnownValues;
  /** The latest of what was read or written for any. */
  readonly objects: KnownValues;
}

type Source = readonly [KnownValues | undefined, Filter];

const always: Filter = () => true;
const NO_SOURCES: readonly Source[] = [];

/** Cuts secret values out of text. The operator's own hides every value that it knows, and serves no tenant. */
export class Redactor {
  #shared: Shared;
  // The namespace of its object. The operator's own has none.
  #audience: string | undefined;
  #values: KnownValues | undefined;
  #copies: KnownValues | undefined;
  // The digests of the texts that a handler made from known values, as this run and the last have met them.
  #understood: Set<string> | undefined;
  #understoodBefore: Set<string> | undefined;

  constructor(shared = sharedAt(undefined)) {
    this.#shared = shared;
  }

  /** Says which namespace the operator runs in. It comes before any `forObject`. */
  set home(home: string) {
    this.#shared = { ...this.#shared, home };
  }

  /** Whether `vet` can find anything. */
  get hasSecrets(): boolean {
    return [this.#values, this.#copies, this.#shared.operators].some((values) => values && !values.isEmpty);
  }

  /** A new redactor for one object. What that learns lasts as long as it does. */
  forObject(namespace: string | undefined): Redactor {
    const redactor = new Redactor(this.#shared);
    redactor.#audience = namespace ?? CLUSTER_SCOPE;
    return redactor;
  }

  /** Takes in the values of a Secret, of a list of them, or of a patch for one. */
  learn(body: unknown): void {
    if (Array.isArray(body)) {
      for (const edit of body) this.#learnEdit(edit);
    } else if (isJsonObject(body)) {
      const { namespace } = isJsonObject(body.metadata) ? body.metadata : {};
      const from = typeof namespace === "string" ? namespace : undefined;
      if (Array.isArray(body.items)) for (const item of body.items) this.learn(item);
      for (const value of stringsOf(body.data)) this.#add(value, from);
      for (const value of stringsOf(body.stringData)) this.#add(base64Of(value), from);
    }
  }

  /** Takes in one value. */
  learnText(value: string): void {
    this.#add(base64Of(value), undefined);
  }

  /** Takes in a text that is known to hold a secret, though not which. It is hidden whole. */
  learnCopy(text: string): void {
    if (this.#audience === undefined) return;
    const digest = digestOf(text);
    if (this.#understoodBefore?.has(digest)) (this.#understood ??= new Set()).add(digest);
    if (!this.#understood?.has(digest)) (this.#copies ??= new KnownValues(formsOfCopy)).add(base64Of(text));
  }

  /**
   * Whether a text that is being written holds one of the object's secrets. In a new text only the known values need
   * to be hidden from then on. An old copy stays hidden whole, since a known user name may stand by an unknown password.
   */
  vet(text: string, { isName = false } = {}): boolean {
    const shortest = isName ? SHORTEST_IN_NAME : SHORTEST;
    if (text.length < shortest) return false;
    if (this.#copies?.has(base64Of(text))) return true;
    if (!this.#contains(text, shortest, this.#values, this.#shared.operators))
      return this.#contains(text, shortest, this.#copies);
    (this.#understood ??= new Set()).add(digestOf(text));
    return true;
  }

  /** Takes in what a handler has just made. A copy that it makes again from known values is not hidden whole. */
  vouchFor(made: unknown): void {
    if (!this.#copies || this.#copies.isEmpty) return;
    if (typeof made === "object" && made !== null)
      return Object.values(made).forEach((it) => this.vouchFor(it));
    const text = typeof made === "string" || typeof made === "number" ? String(made) : "";
    if (!this.#copies.has(base64Of(text))) return;
    if (!this.#contains(text, SHORTEST, this.#values, this.#shared.operators)) return;
    (this.#understood ??= new Set()).add(digestOf(text));
    this.#copies.delete(base64Of(text));
  }

  /** Forgets values that the object's runs stopped meeting long ago. During a run, nothing is forgotten. */
  beginRun(): void {
    const hasForgotten = this.#values?.nextRound(SPARE_OF_OBJECT);
    this.#copies?.nextRound(SPARE_OF_OBJECT);
    // A text that was made from a forgotten value has to be hidden whole.
    [this.#understoodBefore, this.#understood] = [hasForgotten ? undefined : this.#understood, undefined];
  }

  /** Frees what can be made again. */
  endRun(): void {
    this.#values?.rest();
    this.#copies?.rest();
  }

  /**
   * For the name of an object or a field. Secrets also hold user names such as `postgres`, and without those a
   * record could not say which object it means, so only long values are taken out.
   */
  redactName(name: string): string {
    const sources = name.length < SHORTEST_IN_NAME ? [] : this.#sources();
    if (sources.length === 0) return name;
    return blankOut(name, decodedValuesIn(name, sources, SHORTEST_IN_NAME));
  }

  redact(text: string): string {
    if (text.length < SHORTEST) return text;
    const sources = this.#sources();
    if (sources.length === 0) return blankOut(text, urlPasswordsIn(text));
    let forms: string[] | undefined;
    // The neighbours' values are too many to try each, and a piece of one may be short enough to guess.
    const formsOf = ([values, counts]: Source): string[] =>
      values === this.#shared.objects && this.#audience !== undefined ? [] : (values?.forms(counts) ?? []);
    const spans = searchDecoded(text, (each) => [
      ...valuesIn(each, sources, SHORTEST),
      ...excerptsIn(each, () => (forms ??= sources.flatMap(formsOf))),
    ]);
    const redacted = blankOut(text, [...spans, ...urlPasswordsIn(text)]);
    return spans.length > 0 ? withoutUnexpectedToken(redacted) : redacted;
  }

  #contains(text: string, shortest: number, ...sets: (KnownValues | undefined)[]): boolean {
    const sources = this.#sources().filter(([values]) => sets.includes(values));
    // Most copies are plain, and decoding a large text takes long.
    return (
      valuesIn(text, sources, shortest).length > 0 || decodedValuesIn(text, sources, shortest).length > 0
    );
  }

  #sources(): readonly Source[] {
    const { operators, objects } = this.#shared;
    // This is asked for each text of each record.
    if (!this.#values && !this.#copies && operators.isEmpty && objects.isEmpty) return NO_SOURCES;
    const own = this.#audience;
    const isLong: Filter = (form) => form.length >= SHORTEST_SHARED;
    const isNear: Filter = (_, audience) =>
      own !== undefined && audience !== undefined && (audience.has(own) || audience.has(EVERYONE));
    const sources: Source[] = [
      [this.#values, always],
      [this.#copies, always],
      [operators, own === undefined ? always : (...given) => isLong(...given) || isNear(...given)],
      [objects, own === undefined ? always : (...given) => isLong(...given) && isNear(...given)],
    ];
    return sources.filter(([values]) => values && !values.isEmpty);
  }

  #learnEdit(edit: unknown): void {
    if (!isJsonObject(edit) || typeof edit.path !== "string") return;
    const [, field = "", key] = edit.path.split("/");
    this.learn({ [field]: key === undefined ? edit.value : { key: edit.value } });
  }

  #add(base64: string, from: string | undefined): void {
    const { home, operators, objects } = this.#shared;
    const own = this.#audience;
    if (own === undefined) {
      operators.add(base64, from === undefined || from === home ? EVERYONE : from);
      return operators.shrinkTo(MOST_OF_OPERATOR);
    }
    (this.#values ??= new KnownValues(formsOfValue)).add(base64);
    const isOperators = from !== undefined && from === home && from !== own;
    const isLong = Buffer.byteLength(base64, "base64") >= SHORTEST_SHARED;
    objects.add(base64, isLong ? (isOperators ? EVERYONE : own) : undefined);
    objects.shrinkTo(MOST_OF_OPERATOR);
  }
}

function sharedAt(home: string | undefined): Shared {
  return { home, operators: new KnownValues(formsOfValue), objects: new KnownValues(formsOfValue) };
}

function valuesIn(text: string, sources: readonly Source[], shortest: number): Span[] {
  return sources.flatMap(
    ([values, counts]) =>
      values?.find(text, (form, audience) => form.length >= shortest && counts(form, audience)) ?? [],
  );
}

function decodedValuesIn(text: string, sources: readonly Source[], shortest: number): Span[] {
  const shortestKnown = Math.min(...sources.map(([values]) => values?.shortest ?? Infinity));
  return searchDecoded(text, (each) => valuesIn(each, sources, shortest), Math.max(shortest, shortestKnown));
}

function base64Of(text: string): string {
  return Buffer.from(text).toString("base64");
}

function digestOf(text: string): string {
  return hash("sha256", text, "base64");
}

function stringsOf(map: unknown): string[] {
  return isJsonObject(map) ? Object.values(map).filter((value) => typeof value === "string") : [];
}
