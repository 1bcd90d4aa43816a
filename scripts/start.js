// `npm start`: the website example on a local control plane, until Ctrl-C.
import { once } from "node:events";
import { join } from "node:path";
import { root, setUp } from "./workspace.js";

if (!setUp()) process.exit(1);

// These exist only now that the set-up has run.
(await import("tsx/esm/api")).register();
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
    await operator.start({ kubeconfig: plane.kubeconfig, plugins: [gateway({ port: 0, actions: true })] });
    await Promise.race([operator.ready(), interrupted]);
    if (!interrupt.signal.aborted) console.log(instructions(plane));
    await interrupted;
  } finally {
    await operator.stop().finally(() => plane.stop());
  }
}

/** @param {import("trimtab/testing").ControlPlane} plane */
function instructions(plane) {
  return `
The website operator is running. In another terminal:

  export KUBECONFIG=${quote(plane.kubeconfig)}
  kubectl get websites,deployments,services,configmaps

Then ask the operator what it did, and why:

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
