// The tree's branch of webhooks.
import type { AdmissionEntry } from "@trimtab/protocol";
import { admissionLines, describeSource, plainLine } from "@trimtab/protocol/wording";
import type { Node } from "./nodes.ts";

/** The branch. It is shown from the first admission on. */
export const WEBHOOKS: Node = { id: "webhooks", type: "webhooks" };

/** The row of one call of a webhook. */
export function admissionNode(call: AdmissionEntry): Node {
  // `seq` begins again with each gateway.
  return { id: `admission ${call.time} ${call.seq}`, type: "admission", call };
}

/** A row for an admission's error, and for each of its problems, steps of its patch and warnings. */
export function detailsOf(id: string, { admission }: AdmissionEntry): Node[] {
  return admissionLines(admission, describeSource)
    .slice(1)
    .map((line, index) => ({ id: `${id} ${index}`, type: "note", text: plainLine(line), icon: "dash" }));
}
