import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/** A TCP relay in front of a gateway, which keeps every byte that the gateway sends, and can be cut. */
export async function startRelay(url: string) {
  const sockets = new Set();
  const chunks = [];
  let open = true;
  const server = createServer((client) => {
    if (!open) return void client.destroy();
    const upstream = connect(Number(new URL(url).port), "127.0.0.1");
    upstream.on("data", (chunk) => chunks.push(chunk));
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(from);
      from.on("error", () => to.destroy()).pipe(to);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cut = () => {
    open = false;
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    cut();
    server.close();
  });
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    bytes: () => Buffer.concat(chunks).toString(),
    cut,
    mend: () => void (open = true),
  };
}
