/** What one gateway allows its clients. docs/reference/protocol.md states each. */
export const LIMITS = {
  clients: 32,
  /** Sockets that have yet to show a token. The oldest makes way, so idle ones cannot lock clients out. */
  strangers: 32,
  /** A relay's sockets to Pods, over all its clients. */
  tunnels: 256,
  /** Shorter than a client waits for its welcome, so that it hears why. */
  dialTimeout: 4500,
  helloTimeout: 3000,
  messageBytes: 16 * 1024,
  messagesASecond: 100,
  burst: 300,
  /** Requests that wait for the client to read earlier answers. */
  waitingRequests: 500,
  subscriptions: 16,
  /** The size at which a batch is ended. */
  batchBytes: 64 * 1024,
  /** Nothing more is made for a client while this much waits to be sent to it. */
  unsentBytes: 256 * 1024,
  actionTimeout: 10_000,
  /** A client that answers no ping for this long is dropped. */
  silenceTimeout: 60_000,
} as const;
