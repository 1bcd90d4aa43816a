// The cluster that a command works on.
import { createClient, type ConnectedClient } from "@trimtab/core";
import { connect, type Connection, type ConnectOptions } from "@trimtab/core/client";
import type { Command } from "commander";
import { Failure } from "../failure.ts";

/** What {@link addClusterOptions} adds. */
export interface ClusterOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
}

/** Lets a command's user choose the cluster, as with kubectl. */
export function addClusterOptions(command: Command): Command {
  return command
    .option("--kubeconfig <path>", "the kubeconfig, in place of KUBECONFIG or ~/.kube/config")
    .option("--context <name>", "the kubeconfig's context, in place of its current one");
}

/** A client of the chosen cluster, which the caller closes. Its first call opens the first socket. */
export function connectCluster(options: ClusterOptions): Promise<ConnectedClient> {
  return orFailure(createClient(likeKubectl(options)));
}

/** Where the chosen cluster is. Nothing is sent to it. */
export async function locateCluster(
  options: ClusterOptions,
): Promise<Pick<Connection, "context" | "server" | "place">> {
  const connection = await openConnection(options);
  connection.close();
  return connection;
}

/** The chosen cluster's connection, which the caller closes. */
export function openConnection(options: ClusterOptions): Promise<Connection> {
  return orFailure(connect(likeKubectl(options)));
}

// A CI job that runs in a Pod means the cluster in ~/.kube/config, and not the one that runs the job.
function likeKubectl({ kubeconfig, context }: ClusterOptions): ConnectOptions {
  return { kubeconfig, context, homeFirst: true };
}

/** Makes a `Failure` of a failed call. The client's errors name their cause and their fix already. */
export async function orFailure<T>(call: Promise<T>): Promise<T> {
  try {
    return await call;
  } catch (error) {
    throw error instanceof Failure || !(error instanceof Error) ? error : new Failure(error.message);
  }
}
