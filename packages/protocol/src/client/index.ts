export { type ClientStatus, GatewayClient, type GatewayClientOptions } from "./client.ts";
export type { GatewayAddress, Socket, SocketClass } from "./connection.ts";
export { GatewayError, type GatewayErrorCode } from "./error.ts";
export type { FollowOptions, Gap } from "./follow.ts";
export type { Mirror } from "./mirror.ts";
export { recordOfRun } from "./record.ts";
export { tail } from "./tail.ts";
