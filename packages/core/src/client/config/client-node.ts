// The two places where @kubernetes/client-node meets us: a user's KubeConfig, and its auth providers.

import type { RequestOptions } from "node:https";
import { isJsonObject } from "../../json/value.ts";
import { checkKubeconfig, type Kubeconfig, type UserEntry } from "./kubeconfig.ts";

/** The parts of a `KubeConfig` from @kubernetes/client-node, 1.x or 2.x, that are read. */
export interface KubeConfigLike {
  readonly currentContext: string;
  readonly contexts: readonly {
    readonly name: string;
    readonly cluster: string;
    readonly user: string;
    readonly namespace?: string;
  }[];
  readonly clusters: readonly {
    readonly name: string;
    readonly server: string;
    readonly caData?: string;
    readonly caFile?: string;
    readonly skipTLSVerify?: boolean;
    readonly tlsServerName?: string;
    readonly proxyUrl?: string;
  }[];
  readonly users: readonly {
    readonly name: string;
    readonly certData?: string;
    readonly certFile?: string;
    readonly keyData?: string;
    readonly keyFile?: string;
    readonly token?: string;
    readonly username?: string;
    readonly password?: string;
    readonly impersonateUser?: string;
    readonly exec?: unknown;
    readonly authProvider?: unknown;
  }[];
}

/** Turns a `KubeConfig` back into the form of a file. */
export function fromClientNode(config: KubeConfigLike): Kubeconfig {
  const given: unknown = config;
  if (!isJsonObject(given) || ![given.clusters, given.users, given.contexts].every(Array.isArray)) {
    throw new TypeError(
      "kubeconfig must be a file's path, { text }, or a loaded KubeConfig of @kubernetes/client-node.",
    );
  }
  const file = {
    "current-context": config.currentContext,
    contexts: config.contexts.map((context) => ({ name: context.name, context })),
    clusters: config.clusters.map((cluster) => ({
      name: cluster.name,
      cluster: {
        server: cluster.server,
        "certificate-authority": cluster.caFile,
        "certificate-authority-data": cluster.caData,
        "insecure-skip-tls-verify": cluster.skipTLSVerify,
        "tls-server-name": cluster.tlsServerName,
        "proxy-url": cluster.proxyUrl,
      },
    })),
    users: config.users.map((user) => ({
      name: user.name,
      user: {
        "client-certificate": user.certFile,
        "client-certificate-data": user.certData,
        "client-key": user.keyFile,
        "client-key-data": user.keyData,
        token: user.token,
        username: user.username,
        password: user.password,
        as: user.impersonateUser,
        exec: user.exec,
        ...providerOf(user.authProvider),
      },
    })),
  };
  return checkKubeconfig(file, "The KubeConfig given");
}

// `loadFromCluster` describes the Pod's token as a provider. We read that file ourselves, and sooner.
function providerOf(provider: unknown): object {
  const config = isJsonObject(provider) && isJsonObject(provider.config) ? provider.config : {};
  if (config.tokenFile) return { tokenFile: config.tokenFile };
  return config.exec ? { exec: config.exec } : { "auth-provider": provider };
}

/** A function that gets an `Authorization` header from an `auth-provider`, such as `oidc`. */
export function authProvider(provider: NonNullable<UserEntry["auth-provider"]>): () => Promise<string> {
  // The provider keeps a refreshed token in its entry, so one entry serves every call.
  const user = { name: "user", authProvider: { config: {}, ...provider } };
  const loading = loadAuthenticators().then((all) => all.find((each) => each.isAuthProvider(user)));
  return async () => {
    const headers: Record<string, string> = {};
    await (await loading)?.applyAuthentication(user, { headers } satisfies RequestOptions);
    if (headers.Authorization) return headers.Authorization;
    throw new Error(
      `the auth-provider "${provider.name}" gave no token. Log in again, or use an exec plugin`,
    );
  };
}

// In the order that a KubeConfig asks them. That class would bring every generated API along, a third of a bundle.
async function loadAuthenticators() {
  return [
    new (await import("@kubernetes/client-node/dist/azure_auth.js")).AzureAuth(),
    new (await import("@kubernetes/client-node/dist/gcp_auth.js")).GoogleCloudPlatformAuth(),
    new (await import("@kubernetes/client-node/dist/exec_auth.js")).ExecAuth(),
    new (await import("@kubernetes/client-node/dist/file_auth.js")).FileAuth(),
    new (await import("@kubernetes/client-node/dist/oidc_auth.js")).OpenIDConnectAuth(),
  ];
}
