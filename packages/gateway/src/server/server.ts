// The gateway without an operator: events go in and actions come out, so it can live in another process.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { PLAN_PATH } from "@trimtab/protocol/links";
import { DEFAULT_PORT, type Roster, SOCKET_PATH } from "@trimtab/protocol/messages";
import type { OperatorEvent } from "@trimtab/protocol/record";
import { Journal } from "../disk/journal.ts";
import { WriteSchedule } from "../disk/schedule.ts";
import type { GatewayOptions } from "../options.ts";
import { Store } from "../store/store.ts";
import { Files, packagedDashboard, sendText } from "./files.ts";
import { foreignness, hostInUrl } from "./guard.ts";
import { Inbox } from "./inbox.ts";
import { sendPlan } from "./plan.ts";
import type { Services, Sockets } from "./sockets.ts";

// From Node 22 on, an `import` of it loads all of `fetch` too.
const { createServer, STATUS_CODES } = process.getBuiltinModule("node:http");

export type { Dial, Obstacle, Way } from "./tunnel.ts";

const SOCKET = new RegExp(`^/(?:pods/([\\w-]+)/)?${SOCKET_PATH}(?:\\?|$)`);

/** The options of `startGateway`. */
export interface ServerOptions extends Omit<GatewayOptions, "actions">, Services {
  /** The folder of the dashboard's files: by default, the package's own. */
  readonly dashboard?: string | undefined;
  /** Where history is kept, so that it outlasts the process. Without it, history is only in memory. */
  readonly historyFolder?: string | undefined;
  /** Hears, once, that the disk has failed or that its history is damaged. */
  readonly warn?: ((message: string) => void) | undefined;
  /** The JSON of a saved plan, for the dashboard to show. */
  readonly plan?: string | undefined;
}

/** A gateway that listens. */
export interface GatewayServer {
  /** Where this machine reaches it. */
  readonly url: string;
  readonly token: string;
  /** Takes in one event, and never waits for a client. `operator/started` resets state, and keeps history. */
  readonly publish: (event: OperatorEvent) => void;
  /** The event to publish for an operator's process that has ended, unless it has said so itself. */
  crashEvent(message: string): OperatorEvent | undefined;
  /** Tells a relay's clients which Pods it leads to. */
  setRoster(roster: Roster): void;
  /** Sends clients the last events, and frees the port. */
  close(): Promise<void>;
}

/** Starts a gateway. It rejects, with the cause and the fix, if it cannot listen. */
export async function startGateway(options: ServerOptions = {}): Promise<GatewayServer> {
  const { port = DEFAULT_PORT, host = "127.0.0.1", token = randomBytes(24).toString("base64url") } = options;
  const allowedHosts = (options.allowedHosts ?? []).map((name) => name.toLowerCase());
  const { historyBytes: bytes = 32 * 1024 * 1024, historyFolder: folder, warn = () => {} } = options;
  const store = new Store(bytes);
  const journal = folder ? new Journal(store, { folder, bytes, warn }) : undefined;
  await journal?.load();
  // So no client hears of an entry before the disk does.
  const inbox = new Inbox(store, journal?.write);
  const schedule = journal && new WriteSchedule(() => inbox.deliver());
  const files = new Files(options.dashboard ?? packagedDashboard());
  let sockets: Sockets | undefined;
  let loading: Promise<Sockets> | undefined;

  const server = createServer(
    { requestTimeout: 10_000, connectionsCheckingInterval: 5000 },
    (request, response) => {
      const refusal = foreignness(request, allowedHosts);
      if (refusal) return sendText(response, 403, refusal);
      if (options.plan !== undefined && request.method === "GET" && request.url === `/${PLAN_PATH}`) {
        return sendPlan(request, response, options.plan, token);
      }
      files.serve(request, response).catch(() => sendText(response, 500, "The file cannot be read."));
    },
  );
  server.maxConnections = 512;
  server.on("upgrade", (request, socket: Duplex, head) => {
    socket.on("error", () => socket.destroy());
    const refusal = foreignness(request, allowedHosts);
    if (refusal) return refuseUpgrade(socket, 403, refusal);
    const [path, pod] = SOCKET.exec(request.url ?? "") ?? [];
    if (!path || (pod && !options.dial)) {
      return refuseUpgrade(socket, 404, `The gateway's socket is at /${SOCKET_PATH}.`);
    }
    loading ??= import("./sockets.ts").then(
      ({ Sockets }) => (sockets = new Sockets(inbox, token, options, listening)),
    );
    loading.then(
      (loaded) => loaded.upgrade(request, socket, head, pod),
      (error: Error) => refuseUpgrade(socket, 500, `The gateway cannot load its code: ${error.message}`),
    );
  });

  await once(server.listen(port, host), "listening").catch((error: NodeJS.ErrnoException) => {
    throw cannotListen(error, host, port);
  });
  // A failure to accept one connection, as when the process is out of descriptors, must not end the operator.
  server.on("error", () => {});

  // Only now is it sure that no earlier life still holds the port, and writes to the file.
  journal?.open();
  const crashEvent = (message: string) => inbox.deliver().crashEvent(message, Date.now());
  const onExit = (code: number) => {
    const crash = crashEvent(`The process exited with code ${code}`);
    if (crash) store.add(crash);
    journal?.write();
  };
  if (journal) process.on("exit", onExit);

  const ticker = setInterval(() => {
    inbox.deliver().logs.tick(Date.now());
    sockets?.notify();
  }, 1000).unref();

  const bound = server.address() as AddressInfo;
  const listening = { port: bound.port, since: performance.now() };
  const address = ["0.0.0.0", "::"].includes(bound.address) ? "127.0.0.1" : bound.address;
  return {
    url: `http://${hostInUrl(address)}:${bound.port}`,
    token,
    publish(event) {
      inbox.add(event);
      schedule?.note(event);
      sockets?.notify(event.type === "run-ended");
    },
    crashEvent,
    setRoster(roster) {
      inbox.deliver().tables.set("roster", "roster", roster);
      sockets?.notify();
    },
    async close() {
      clearInterval(ticker);
      schedule?.stop();
      inbox.deliver();
      process.off("exit", onExit);
      await journal?.close();
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await loading?.then(
        (loaded) => loaded.close(),
        () => {},
      );
      await closed;
    },
  };
}

function refuseUpgrade(socket: Duplex, status: number, text: string) {
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Type: text/plain`;
  socket.end(`${head}\r\nContent-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`, () => socket.destroy());
}

function cannotListen(cause: NodeJS.ErrnoException, host: string, port: number): Error {
  const reason =
    cause.code === "EADDRINUSE"
      ? `port ${port} is in use. Stop what uses it, or give the gateway another port; 0 picks a free one`
      : cause.code === "EACCES"
        ? `this user may not open port ${port}. Choose one from 1024`
        : `${cause.message}. Check that its host is an address of this machine`;
  return new Error(`The gateway cannot listen on ${hostInUrl(host)}:${port}: ${reason}.`, { cause });
}
