// For version 5 of the exec protocol, the API server speaks SPDY/3.1 to the node. This is as much of it as that one
// caller needs. It opens its streams in a fixed order, so their compressed headers need not be read.
import { type Duplex, PassThrough } from "node:stream";
import { constants, deflateRawSync } from "node:zlib";
import type { ExecStreams, Wanted } from "./exec.ts";

const [SYN_STREAM, SYN_REPLY, PING] = [1, 2, 6];
const CONTROL = 0x8003_0000;
const FIN = 1;
const HEAD = 8;
const ZLIB_HEADER = Buffer.of(0x78, 0x01);
const NO_HEADERS = deflateRawSync(Buffer.alloc(4), { finishFlush: constants.Z_SYNC_FLUSH });

/** Accepts the upgrade, and gives the command's streams. */
export function overSpdy(socket: Duplex, head: Buffer, wanted: Wanted): ExecStreams {
  const order = ["status", ...(["stdin", "stdout", "stderr"] as const).filter((name) => wanted[name])];
  const ids = new Map<string | undefined, number>();
  const stdin = new PassThrough();
  const gone = new AbortController();
  let isInputOver = !wanted.stdin;
  const send = (word: number, flags: number, data: Buffer): void => {
    if (socket.writable)
      socket.write(Buffer.concat([bytesOf(word), bytesOf((flags << 24) | data.length), data]));
  };

  function take(word: number, flags: number, data: Buffer): void {
    if (word === CONTROL + PING) send(word, 0, data);
    if (word === CONTROL + SYN_STREAM) {
      // All header blocks of a connection are one zlib stream.
      const headers = ids.size === 0 ? [ZLIB_HEADER, NO_HEADERS] : [NO_HEADERS];
      send(CONTROL + SYN_REPLY, 0, Buffer.concat([data.subarray(0, 4), ...headers]));
      ids.set(order[ids.size], data.readUInt32BE());
    }
    if (word === ids.get("stdin") && !isInputOver) {
      stdin.write(data);
      isInputOver = (flags & FIN) !== 0;
    }
    if (isInputOver && ids.size >= order.length && !stdin.writableEnded) stdin.end();
  }

  let unread = head;
  socket.on("data", (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= HEAD) {
      const end = HEAD + unread.readUIntBE(5, 3);
      if (unread.length < end) break;
      take(unread.readUInt32BE(), unread.readUInt8(4), unread.subarray(HEAD, end));
      unread = unread.subarray(end);
    }
  });
  socket.on("end", () => socket.destroy());
  socket.on("close", () => {
    gone.abort();
    if (!stdin.writableEnded) stdin.destroy();
  });
  socket.write(
    "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: SPDY/3.1\r\n" +
      "X-Stream-Protocol-Version: v4.channel.k8s.io\r\n\r\n",
  );
  return {
    stdin,
    gone: gone.signal,
    write(stream, data) {
      const id = ids.get(stream);
      if (id !== undefined) send(id, 0, data);
    },
    end() {
      for (const id of ids.values()) send(id, FIN, Buffer.alloc(0));
    },
    destroy: () => socket.destroy(),
  };
}

function bytesOf(word: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(word);
  return bytes;
}
