// The words that the parts of an explanation share.
import type { ObjectRef, RootCause } from "@trimtab/protocol/record";

/** What is so of one object. */
export type Finding = Omit<RootCause, "chain">;

/** The way down from the object that was asked about. */
export type Chain = readonly ObjectRef[];

/** A finding as a cause, at the end of a chain. */
export function at(chain: Chain, { message, fix }: Finding): RootCause {
  return fix === undefined ? { chain, message } : { chain, message, fix };
}

/** Someone else's words, on one line and with a full stop. */
export function sentence(text: string): string {
  const line = text
    .replace(/\s+/g, " ")
    .replace(/[\s:,]+$/, "")
    .trim();
  return /[.!?]$/.test(line) ? line : `${line}.`;
}

/** Our words, and then someone else's if there are any. */
export function quote(ours: string, theirs: string | undefined): string {
  return sentence(theirs?.trim() ? `${ours}: ${theirs}` : ours);
}
