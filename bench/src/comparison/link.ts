// A slow network. It relays bytes and does not look at them, so TLS and HTTP stay the contender's own.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** A loopback port that leads to another. */
export interface Link extends Disposable {
  readonly port: number;
}

/** Opens a link that holds all bytes back for half of `roundTrip` milliseconds in each direction. */
export async function openLink(target: number, roundTrip: number): Promise<Link> {
  const sockets = new Set<Socket>();
  const relay = (from: Socket, to: Socket): void => {
    // Timers of one length fire in the order that they were set.
    const later = (act: () => void): unknown => setTimeout(act, roundTrip / 2);
    sockets.add(from);
    from.on("data", (chunk) => later(() => to.write(chunk)));
    from.on("error", () => undefined).on("close", () => sockets.delete(from) && later(() => to.end()));
  };
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ host: "127.0.0.1", port: target, noDelay: true });
    relay(near, far);
    relay(far, near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    [Symbol.dispose]() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
