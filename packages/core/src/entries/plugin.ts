// What Trimtab's own plugins use beyond `PluginHost`.
export type { Instrument } from "../events/instrument.ts";
export { servePlain } from "../operator/plain-server.ts";
