/** What one gateway allows its clients. docs/reference/protocol.md states each. */
export const LIMITS = {
  clients: 32,
  /** Sockets that have yet to show a token. The oldest makes way, so idle ones cannot lock clients out. */
  strangers: 32,
  /** A relay's sockets to Pods, over all its clients. */
  tunnels: 256,
  /** For a relay's port-forward, and then for the Pod's welcome. A client waits longer than both, so it hears why. */
  dialTimeout: 10_000,
  welcomeTimeout: 5000,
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
