// The saved plan of `trimtab open FILE`. Unlike the dashboard's files, it tells of a cluster, so it needs the token.
import type { IncomingMessage, ServerResponse } from "node:http";
import { HEADERS, sendText } from "./files.ts";
import { sameToken } from "./guard.ts";

/** Answers with a plan's JSON, if the request bears the token. */
export function sendPlan(
  request: IncomingMessage,
  response: ServerResponse,
  plan: string,
  token: string,
): void {
  if (!sameToken(request.headers.authorization ?? "", `Bearer ${token}`)) {
    const text = "The plan needs the token. Use the address that `trimtab open` printed.";
    return sendText(response.setHeader("www-authenticate", "Bearer"), 401, text);
  }
  response
    .writeHead(200, { ...HEADERS, "content-type": "application/json", "cache-control": "no-store" })
    .end(plan);
}
