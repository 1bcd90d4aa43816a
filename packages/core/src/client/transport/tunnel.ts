// Asks a proxy, over a socket that is already open, to join it to the server.

import type { Socket } from "node:net";
import { unescape } from "node:querystring";
import { hostOf, portOf } from "./proxy.ts";

const LONGEST_REPLY = 16_384;

/** Resolves when what is written to `socket` reaches `server`. */
export function openTunnel(socket: Socket, proxy: URL, server: URL): Promise<void> {
  return proxy.protocol.startsWith("socks")
    ? socks(socket, proxy, server)
    : httpConnect(socket, proxy, server);
}

async function httpConnect(socket: Socket, proxy: URL, server: URL): Promise<void> {
  const target = `${server.hostname}:${portOf(server)}`;
  const login = Buffer.from(`${unescape(proxy.username)}:${unescape(proxy.password)}`).toString("base64");
  const authorization = proxy.username ? `Proxy-Authorization: Basic ${login}\r\n` : "";
  const question = `CONNECT ${target} HTTP/1.1\r\nHost: ${target}\r\n${authorization}\r\n`;
  const reply = await ask(socket, Buffer.from(question), (bytes) => bytes.includes("\r\n\r\n"));
  const status = /^HTTP\/1\.[01] (\d{3})/.exec(reply.toString("latin1"))?.[1];
  if (status === "407") throw refusal("wants a valid user name and password in its URL (407)");
  if (!status?.startsWith("2")) throw new Error(`the proxy did not open a tunnel (${status ?? "not HTTP"})`);
}

// RFC 1928, with the password of RFC 1929.
async function socks(socket: Socket, proxy: URL, server: URL): Promise<void> {
  const twoBytes = (bytes: Buffer): boolean => bytes.length >= 2;
  const [, method] = await ask(socket, Buffer.from(proxy.username ? [5, 2, 0, 2] : [5, 1, 0]), twoBytes);
  if (method === 2) {
    const login = [1, ...counted(unescape(proxy.username)), ...counted(unescape(proxy.password))];
    const [, failed] = await ask(socket, Buffer.from(login), twoBytes);
    if (failed) throw refusal("refused the user name and password in its URL");
  } else if (method !== 0) {
    throw refusal("wants a user name and password in its URL, or does not speak SOCKS5");
  }
  const port = portOf(server);
  const question = Buffer.from([5, 1, 0, 3, ...counted(hostOf(server)), port >> 8, port & 0xff]);
  const [, failed] = await ask(socket, question, (bytes) => {
    const address = bytes[3] === 1 ? 4 : bytes[3] === 4 ? 16 : 1 + (bytes[4] ?? 0);
    return Boolean(bytes[1]) || bytes.length >= 6 + address;
  });
  if (failed) throw new Error(`the proxy did not open a tunnel (SOCKS5 code ${failed})`);
}

function counted(text: string): number[] {
  const bytes = Buffer.from(text);
  return [bytes.length, ...bytes];
}

function refusal(problem: string): Error {
  return Object.assign(new Error(`the proxy ${problem}`), { code: "PROXY_LOGIN" });
}

// The server speaks only after we do, so nothing that follows a reply can be swallowed with it.
function ask(socket: Socket, question: Buffer, whole: (reply: Buffer) => boolean): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    let reply = Buffer.alloc(0);
    const onClose = (): void => reject(socket.errored ?? new Error("the proxy closed the connection"));
    const onData = (chunk: Buffer): void => {
      reply = Buffer.concat([reply, chunk]);
      if (!whole(reply) && reply.length < LONGEST_REPLY) return;
      socket.off("data", onData).off("close", onClose);
      resolve(reply);
    };
    socket.on("data", onData).on("close", onClose).write(question);
  });
}
