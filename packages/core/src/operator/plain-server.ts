// A small HTTP server for those who poll an operator: the kubelet and Prometheus.
import { listen, type Listening } from "../webhook/listen.ts";

/** One answer. */
export interface PlainAnswer {
  readonly code: number;
  readonly text: string;
  readonly type?: string;
}

const LIMITS = { headersTimeout: 5000, requestTimeout: 5000, connectionsCheckingInterval: 1000 };

/** Listens, or throws an error that names `option` as the fix. Returns the function that closes. */
export async function servePlain(
  where: Listening,
  answer: (path: string) => PlainAnswer | Promise<PlainAnswer>,
): Promise<() => void> {
  const { createServer } = process.getBuiltinModule("node:http");
  const server = createServer(LIMITS, (request, response) => {
    Promise.resolve(answer((request.url ?? "").split("?")[0] ?? "")).then(
      ({ code, text, type = "text/plain; charset=utf-8" }) =>
        response.writeHead(code, { "content-type": type }).end(text),
      () => response.writeHead(500).end(),
    );
  });
  await listen(server, where);
  // A connection that could not be accepted fails its poll, which is all there is to say.
  server.on("error", () => undefined);
  return () => server.close().closeAllConnections();
}
