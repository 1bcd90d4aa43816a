// What the cluster says of an object now, which only its operator can work out.
import { GatewayError, type OperatorClient } from "@trimtab/protocol";
import type { Explanation, Inquiry } from "@trimtab/protocol/record";

/** An explanation, or else a sentence that says why there is none. */
export type Explained =
  | { readonly explanation: Explanation; readonly unexplained?: undefined }
  | { readonly explanation?: undefined; readonly unexplained: string };

/** Asks the operator. The rest of what is known of an object is worth telling even if this fails. */
export async function explain(client: OperatorClient, inquiry: Inquiry): Promise<Explained> {
  try {
    return { explanation: await client.ask("explain", inquiry) };
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    const why =
      error.code === "unknown-request"
        ? "The operator's Trimtab is too old to look for it. Upgrade it."
        : error.message;
    return { unexplained: `The root cause is not known. ${why}` };
  }
}
