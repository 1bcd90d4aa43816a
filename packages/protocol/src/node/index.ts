export { announceGateway, findGateways, type LocalGateway } from "./announce.ts";
export { connect } from "./connect.ts";
export { gatewaysFolder } from "./private-folder.ts";
