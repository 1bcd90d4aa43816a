// `npm start`: the website example on a local control plane, until Ctrl-C.
import { once } from "node:events";
import { join } from "node:path";
import { root, setUp } from "./workspace.js";

if (!setUp()) process.exit(1);

// These exist only now that the set-up has run.
(await import("tsx/esm/api")).register();
const { findGateways } = await import("@trimtab/protocol/node");
const { printable } = await import("@trimtab/protocol/record");
const { gateway } = await import("trimtab/gateway");
const { startControlPlane } = await import("trimtab/testing");
const { default: operator } = await import("../examples/website/src/operator.ts");

const interrupt = new AbortController();
const interrupted = once(interrupt.signal, "abort");
// Not `once`: the terminal and npm each pass on the same Ctrl-C.
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => interrupt.abort());

try {
  await serve();
} catch (error) {
  if (!interrupt.signal.aborted) {
    console.error(error instanceof Error ? error.message : error);
    process.exitCode = 1;
  }
}

async function serve() {
  console.log("Starting etcd, kube-apiserver and kube-controller-manager on loopback…");
  const plane = await startControlPlane({ crds: operator.resources, signal: interrupt.signal });
  try {
    await plane.kubectl(["apply", "-f", join(root, "examples/website/samples")]);
    await operator.start({
      kubeconfig: plane.kubeconfig,
      logger: newProblemsOnly(),
      plugins: [gatewayOnAnyPort()],
    });
    await Promise.race([operator.ready(), interrupted]);
    if (!interrupt.signal.aborted) console.log(instructions(plane, await dashboardAddress()));
    await interrupted;
  } finally {
    await operator.stop().finally(() => plane.stop());
  }
}

/**
 * Prefers the usual port, on which a page that was left open finds the next `npm start` by itself.
 * @returns {import("trimtab").Plugin}
 */
function gatewayOnAnyPort() {
  let plugin = gateway({ actions: true });
  return {
    name: plugin.name,
    async start(host) {
      try {
        await plugin.start(host);
      } catch {
        plugin = gateway({ actions: true, port: 0 });
        await plugin.start(host);
      }
    },
    stop: () => plugin.stop?.(),
  };
}

/** One sample fails for ever, and its retries would scroll the instructions away. */
function newProblemsOnly() {
  /** @type {Set<string>} */
  const told = new Set();
  /** @type {(fields: { object?: string, error?: { message?: string } }, message: string) => void} */
  const tell = ({ object, error }, message) => {
    const problem = `${object} ${error?.message ?? message}`;
    if (!told.has(problem)) console.error(printable(`${object ?? "The operator"}: ${message}`));
    told.add(problem);
  };
  return { debug() {}, info() {}, warn: tell, error: tell };
}

async function dashboardAddress() {
  const own = (await findGateways().catch(() => [])).find(({ pid }) => pid === process.pid);
  return own
    ? `${own.url}/#token=${own.token}`
    : "(none: set TRIMTAB_GATEWAYS to a folder that only you can write to)";
}

/**
 * @param {import("trimtab/testing").ControlPlane} plane
 * @param {string} dashboard
 */
function instructions(plane, dashboard) {
  return `
The website operator is running. Its dashboard is at

  ${dashboard}

Of its samples, hello is healthy, shop waits for a Secret, and docs.example.com is rejected by
the server. Watch the dashboard while you try these in another terminal:

  export KUBECONFIG=${quote(plane.kubeconfig)}
  kubectl get websites
  kubectl scale deployment/hello --replicas=5                      # it is put back
  kubectl create secret generic shop-tls --from-literal=tls.crt=x  # shop becomes ready
  kubectl delete website docs.example.com                          # nothing needs attention

Or ask the operator what it did, and why:

  cd ${quote(root)}
  npx trimtab why website/hello
  npx trimtab logs

If you have no kubectl, there is one at ${quote(plane.binaries.kubectl)}
Pods are marked ready by a simulated node, which runs no containers.
Ctrl-C stops everything and deletes the cluster's data.
`;
}

/** @param {string} path */
function quote(path) {
  return /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", `'\\''`)}'`;
}
