// Keeps a handler that is planned or replayed off the network. Each way out asks whose call it is, so other code is not affected.
// The hooks stay for good, since a handler may leave work running after its run has ended.
import { AsyncLocalStorage } from "node:async_hooks";
import childProcess from "node:child_process";
import dgram from "node:dgram";
import dns from "node:dns";
import http from "node:http";
import http2 from "node:http2";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";
import { PassThrough } from "node:stream";
import { isJsonObject } from "@trimtab/core/json";

type Refuse = (destination: unknown) => Error;
/** Stands in for a method while the network is blocked. */
type Block<TSelf> = (call: {
  self: TSelf;
  given: unknown[];
  refuse: Refuse;
  proceed: (instead?: unknown[]) => unknown;
}) => unknown;

const blockades = new AsyncLocalStorage<Blockade | undefined>();
const hooks = new WeakSet<object>();
let isInstalled = false;

/** What is blocked. Each function is told what was tried, and gives the error that the call fails with. */
export interface Blockade {
  readonly refuse: (destination: string) => Error;
  /** Without it, other programs may be started. */
  readonly refuseProgram?: (command: string) => Error;
}

/** Runs `work`, and refuses whatever it sends to the network, then or later. */
export function withoutNetwork<T>(blockade: Blockade, work: () => T): T {
  if (!isInstalled) install();
  isInstalled = true;
  hookFetch();
  return blockades.run(blockade, work);
}

/** Lets `work` through, though its caller is blocked. */
export function withNetwork<T>(work: () => T): T {
  return blockades.run(undefined, work);
}

function hook<TSelf extends object>(owner: TSelf, name: string, block: Block<TSelf>): void {
  const original: unknown = Reflect.get(owner, name);
  if (typeof original !== "function" || hooks.has(original)) return;
  const hooked = new Proxy(original, {
    apply(_original, self: TSelf, given: unknown[]): unknown {
      const blockade = blockades.getStore();
      const refuse: Refuse | undefined = blockade && ((destination) => blockade.refuse(String(destination)));
      const proceed = (instead = given): unknown => Reflect.apply(original, self, instead);
      return refuse ? block({ self, given, refuse, proceed }) : proceed();
    },
  });
  hooks.add(hooked);
  Reflect.set(owner, name, hooked);
}

function install(): void {
  hookSockets();
  // These two would otherwise use a connection that others share.
  hook(http.Agent.prototype, "addRequest", ({ given, refuse }) => {
    throw refuse(addressIn(given.slice(1)));
  });
  hook(http2SessionPrototype(), "request", ({ self, refuse }) => {
    throw refuse(`${self.socket.remoteAddress}:${self.socket.remotePort}`);
  });
  for (const name of ["send", "connect"]) {
    hook(dgram.Socket.prototype, name, ({ refuse }) => {
      throw refuse("a UDP address");
    });
  }
  hookDns();
  hookPrograms();
  syncBuiltinESMExports();
}

function hookSockets(): void {
  hook(net.Socket.prototype, "connect", ({ given, refuse, proceed }) => {
    const error = refuse(addressIn(given));
    // A name that cannot be looked up makes the socket fail in the way that every client expects.
    const lookup: net.LookupFunction = (_name, _options, callback) => process.nextTick(callback, error);
    return proceed([{ host: "blocked.invalid", port: 1, lookup }]);
  });
  for (const name of ["write", "end"]) {
    hook(net.Socket.prototype, name, ({ self, given, refuse, proceed }) => {
      const hasData = typeof given[0] === "string" || ArrayBuffer.isView(given[0]);
      // Pipes and Unix sockets have no address. They lead to other programs, and are open if those are allowed.
      const isLocal = self.remoteAddress === undefined;
      const isOutput = self === (process.stdout as net.Socket) || self === (process.stderr as net.Socket);
      if (!hasData || isOutput || (isLocal && !blockades.getStore()?.refuseProgram)) return proceed();
      const error = refuse(
        isLocal ? "a socket that was opened earlier" : `${self.remoteAddress}:${self.remotePort}`,
      );
      // Its client would otherwise wait for ever for an answer. An error that nobody hears ends the process.
      self.destroy(self.listenerCount("error") > 0 ? error : undefined);
      const callback = given.at(-1);
      if (typeof callback === "function") process.nextTick(callback, error);
      return name === "end" ? self : false;
    });
  }
}

function hookDns(): void {
  for (const owner of [dns, dns.Resolver.prototype, dns.promises, dns.promises.Resolver.prototype]) {
    const names = Object.getOwnPropertyNames(owner).filter((name) => /^(lookup|resolve|reverse)/.test(name));
    for (const name of names) {
      hook(owner, name, ({ given, refuse, proceed }) => {
        // `server.listen` looks its address up too.
        if (name === "lookup" && net.isIP(String(given[0]))) return proceed();
        const error = refuse(`DNS, for ${String(given[0])}`);
        const callback = given.at(-1);
        return typeof callback === "function" ? process.nextTick(callback, error) : Promise.reject(error);
      });
    }
  }
}

// Another program, such as helm or psql, has the network whatever is hooked here.
function hookPrograms(): void {
  const block: Block<object> = ({ given: [command], proceed }) => {
    const error = blockades
      .getStore()
      ?.refuseProgram?.(String(isJsonObject(command) ? command.file : command));
    if (error) throw error;
    return proceed();
  };
  hook<object>(childProcess.ChildProcess.prototype, "spawn", block);
  for (const name of ["spawnSync", "execSync", "execFileSync"]) hook<object>(childProcess, name, block);
}

// The hook is below `fetch`, so that a test's own stub of it still answers.
function hookFetch(): void {
  // Node makes its dispatcher when something of `fetch` is first used.
  new Headers();
  for (const version of [1, 2]) {
    const dispatcher: unknown = Reflect.get(globalThis, Symbol.for(`undici.globalDispatcher.${version}`));
    // A MockAgent answers by itself, and what it passes on meets the hooks on sockets.
    if (!isJsonObject(dispatcher) || "disableNetConnect" in dispatcher) continue;
    hook(dispatcher, "dispatch", ({ given: [request], refuse }) => {
      throw refuse(isJsonObject(request) ? request.origin : "a server");
    });
  }
}

// Node does not export the class.
function http2SessionPrototype(): http2.ClientHttp2Session {
  const session = http2.connect("http://localhost", { createConnection: () => new PassThrough() });
  session.on("error", () => undefined).destroy();
  return Object.getPrototypeOf(session) as http2.ClientHttp2Session;
}

// `connect` takes options, a port and a host, or a path, and Node itself passes it a list of those.
function addressIn(given: unknown[]): string {
  const [first, second] = given.flat();
  const { host, port, path } = isJsonObject(first) ? first : { host: second, port: first, path: undefined };
  if (typeof port !== "number" && !/^\d+$/.test(String(port))) return String(path ?? port);
  return `${typeof host === "string" ? host : "localhost"}:${String(port)}`;
}
