export { type ClientStatus, GatewayClient, type GatewayClientOptions } from "./client.ts";
export type { GatewayAddress, Socket, SocketClass } from "./connection.ts";
export { GatewayError, type GatewayErrorCode } from "./error.ts";
export type { FollowOptions, Gap } from "./follow.ts";
export { type Place, placeBefore } from "./merge/answers.ts";
export { OperatorClient, type OperatorQuestions } from "./merge/client.ts";
export type { Mirror } from "./merge/mirror.ts";
export type { Outage, Replica } from "./merge/standing.ts";
export { recordOfRun } from "./record.ts";
