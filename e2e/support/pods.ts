import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { isReady } from "@trimtab/core";
import { Pod } from "@trimtab/core/kinds";
import { onTestFinished } from "vitest";
import { plane } from "./plane.ts";

/** A running Pod named `db`, which answers with these handlers. */
export async function runPod(namespace: string, handlers, { containers = ["main"], annotations = {} } = {}) {
  await plane.simulatePods(namespace, handlers);
  const spec = { containers: containers.map((name) => ({ name, image: "db" })) };
  await plane.client.create(Pod, { metadata: { name: "db", namespace, annotations }, spec });
  return plane.waitFor(Pod, "db", { namespace, until: isReady });
}

/** A server on loopback that ends with the test. By default it sends back what it gets. */
export async function serve(handle = (socket: Socket): unknown => socket.pipe(socket)) {
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket.on("error", () => {}).on("close", () => sockets.delete(socket)));
    handle(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { port: (server.address() as AddressInfo).port, sockets };
}

/** Sends bytes on a new connection, and gives as many back. */
export async function echo({ host, port }, data: string | Buffer): Promise<Buffer> {
  const socket = connect(port, host);
  socket.write(data);
  const chunks: Buffer[] = [];
  let missing = Buffer.byteLength(data);
  for await (const chunk of socket) {
    chunks.push(chunk);
    if ((missing -= chunk.length) <= 0) break;
  }
  return Buffer.concat(chunks);
}
