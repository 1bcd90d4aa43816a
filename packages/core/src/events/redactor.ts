// Remembers the Secret values that handlers have seen or written, to cut them out of text wherever they
// were copied. It belongs to the operator and not to a run, because a handler can carry a value over.
import { REDACTED } from "@trimtab/protocol/record";
import { isJsonObject } from "../json/value.ts";

// Anything shorter would match ordinary words, and the marks would give the value away.
const SHORTEST = 4;
const SHORTEST_IN_NAME = 12;
const HASHES = 1 << 16;
const MOST_CHARACTERS = 16 * 1024 * 1024;
// Values are filed under their start. A long start keeps the look-up quick where many values begin alike.
const START_LENGTHS = [64, 16, 8, SHORTEST];

/** Finds known secret values in text, in time that depends on the text and not on how many there are. */
export class Redactor {
  // By base64 value, least recently seen first.
  readonly #known = new Map<string, string[]>();
  readonly #byStart = new Map<string, string[]>();
  // How many values begin with four characters of each hash. It spares the look-up at almost every position.
  readonly #starts = new Uint32Array(HASHES);
  #characters = 0;

  /** Takes in the values of a Secret, of a list of them, or of a patch for one. */
  learn(body: unknown): void {
    if (Array.isArray(body)) {
      for (const edit of body) this.#learnEdit(edit);
    } else if (isJsonObject(body)) {
      if (Array.isArray(body.items)) for (const item of body.items) this.learn(item);
      for (const value of stringsOf(body.data)) this.#add(value);
      for (const value of stringsOf(body.stringData)) this.learnText(value);
    }
  }

  /** Takes in one value. */
  learnText(value: string): void {
    this.#add(Buffer.from(value).toString("base64"));
  }

  /**
   * For the name of an object or a field. Secrets also hold user names such as `postgres`, and without those a
   * record could not say which object it means, so only long values are taken out.
   */
  redactName(name: string): string {
    return this.redact(name, SHORTEST_IN_NAME);
  }

  redact(text: string, shortest = SHORTEST): string {
    if (this.#known.size === 0) return text;
    let result = "";
    let copied = 0;
    for (let index = 0; index + shortest <= text.length; index++) {
      if (this.#starts[hashAt(text, index)] === 0) continue;
      const end = index + this.#longestAt(text, index);
      if (end - index < shortest || end <= copied) continue;
      // Values that overlap share one mark.
      if (index >= copied) result += text.slice(copied, index) + REDACTED;
      copied = end;
    }
    return result + text.slice(copied);
  }

  #longestAt(text: string, index: number): number {
    let longest = 0;
    for (const length of START_LENGTHS) {
      for (const form of this.#byStart.get(text.slice(index, index + length)) ?? []) {
        if (form.length > longest && text.startsWith(form, index)) longest = form.length;
      }
    }
    return longest;
  }

  #learnEdit(edit: unknown): void {
    if (!isJsonObject(edit) || typeof edit.path !== "string") return;
    const [, field = "", key] = edit.path.split("/");
    this.learn({ [field]: key === undefined ? edit.value : { key: edit.value } });
  }

  #add(base64: string): void {
    const known = this.#known.get(base64);
    this.#known.delete(base64);
    const forms = known ?? formsOf(base64);
    this.#known.set(base64, forms);
    if (known) return;

    for (const form of forms) {
      const filed = this.#byStart.get(startOf(form));
      if (filed) filed.push(form);
      else this.#byStart.set(startOf(form), [form]);
      this.#count(form, 1);
    }
    this.#characters += sizeOf(forms);
    for (const [oldest, oldForms] of this.#known) {
      if (this.#characters <= MOST_CHARACTERS) break;
      this.#drop(oldest, oldForms);
    }
  }

  #drop(base64: string, forms: readonly string[]): void {
    this.#known.delete(base64);
    this.#characters -= sizeOf(forms);
    for (const form of forms) {
      const filed = this.#byStart.get(startOf(form)) ?? [];
      filed.splice(filed.indexOf(form), 1);
      if (filed.length === 0) this.#byStart.delete(startOf(form));
      this.#count(form, -1);
    }
  }

  #count(form: string, change: number): void {
    this.#starts[hashAt(form, 0)] = (this.#starts[hashAt(form, 0)] ?? 0) + change;
  }
}

function hashAt(text: string, index: number): number {
  let hash = 0;
  for (let offset = 0; offset < SHORTEST; offset++) hash = hash * 31 + text.charCodeAt(index + offset);
  return hash % HASHES;
}

function stringsOf(map: unknown): string[] {
  return isJsonObject(map) ? Object.values(map).filter((value) => typeof value === "string") : [];
}

// A value as it is stored, as it is used, without the newline that `echo` added, and inside JSON.
function formsOf(base64: string): string[] {
  const plain = Buffer.from(base64, "base64").toString();
  if (plain.length < SHORTEST) return [];
  const forms = new Set([base64, plain, plain.trim(), JSON.stringify(plain.trim()).slice(1, -1)]);
  return [...forms].filter((form) => form.length >= SHORTEST);
}

function startOf(form: string): string {
  return form.slice(
    0,
    START_LENGTHS.find((length) => length <= form.length),
  );
}

// Each entry costs something even when its value is short.
function sizeOf(forms: readonly string[]): number {
  return forms.reduce((sum, form) => sum + form.length + 64, 64);
}
