export { addClusterOptions, type ClusterOptions, connectCluster, orFailure } from "./connect.ts";
export { installCrds, type InstallOptions } from "./crds.ts";
