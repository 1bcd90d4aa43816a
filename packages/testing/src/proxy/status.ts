import { STATUS_CODES } from "node:http";

// Where the API server's reason is not the HTTP phrase without its spaces.
const REASONS: Readonly<Record<number, string>> = {
  410: "Expired",
  413: "RequestEntityTooLarge",
  422: "Invalid",
  500: "InternalError",
  504: "Timeout",
};

/** A failure as the API server words one. */
export function failureStatus(code: number, message?: string, retryAfterSeconds?: number): object {
  return {
    kind: "Status",
    apiVersion: "v1",
    metadata: {},
    status: "Failure",
    message: message ?? `the fault proxy injected a ${code}`,
    reason: REASONS[code] ?? STATUS_CODES[code]?.replaceAll(" ", ""),
    details: retryAfterSeconds === undefined ? undefined : { retryAfterSeconds },
    code,
  };
}

/** The line that ends a watch with a failure. */
export function errorEvent(code: number, message?: string): string {
  return `${JSON.stringify({ type: "ERROR", object: failureStatus(code, message) })}\n`;
}
