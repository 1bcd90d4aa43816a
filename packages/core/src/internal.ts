// What the other workspace packages share with the core. The published package does not export it.
export { toMilliseconds } from "./time/duration.ts";
export { Client } from "./client/client.ts";
export { connect, type Connection, type ConnectOptions } from "./client/connection.ts";
