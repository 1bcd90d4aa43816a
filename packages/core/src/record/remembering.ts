// A run that knows a secret has each text decoded in several ways and searched, which takes far longer than to copy
// it. A record repeats most of its texts: a body and its result, and the field names of a list's objects.
import type { Redactor } from "../redaction/redactor.ts";

/** What a copy needs of a redactor. */
export type Redacting = Pick<Redactor, "redact" | "redactName">;

/** A redactor that searches each text once. It must be dropped before `redactor` learns anything more. */
export function remembering(redactor: Redacting): Redacting {
  return {
    redact: once((text) => redactor.redact(text)),
    redactName: once((name) => redactor.redactName(name)),
  };
}

function once(redact: (text: string) => string): (text: string) => string {
  const answers = new Map<string, string>();
  return (text) => {
    let shown = answers.get(text);
    if (shown === undefined) answers.set(text, (shown = redact(text)));
    return shown;
  };
}
