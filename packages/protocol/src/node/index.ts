export { announceGateway, findGateways, gatewaysFolder, type LocalGateway } from "./announce.ts";
export { connect } from "./connect.ts";
