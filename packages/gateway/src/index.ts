export type { GatewayOptions } from "./options.ts";
export { gateway } from "./plugin.ts";
