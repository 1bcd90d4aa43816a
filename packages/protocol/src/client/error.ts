import type { FailureCode, RefusalCode } from "../messages/index.ts";

/**
 * What went wrong. Beyond the gateway's own codes:
 *
 * - `address`: the address is no http or https URL.
 * - `unreachable`: nothing answered, or the connection was lost.
 * - `forbidden`: the gateway does not answer to this host name. A browser cannot tell this from `unreachable`.
 * - `closed`: the client was closed.
 */
export type GatewayErrorCode = RefusalCode | FailureCode | "address" | "unreachable" | "forbidden" | "closed";

/** A failure to reach a gateway, or a refusal by it. The message names the cause and the fix. */
export class GatewayError extends Error {
  override readonly name = "GatewayError";
  readonly code: GatewayErrorCode;

  constructor(code: GatewayErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}
