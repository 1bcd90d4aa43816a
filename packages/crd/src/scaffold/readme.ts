import { kebab } from "./names.ts";
import type { Resource } from "./resource.ts";

/** A new project's README. */
export function readme(name: string, { kind, plural, group }: Resource): string {
  const stem = kebab(kind);
  return `# ${name}

A Kubernetes operator for \`${plural}.${group}\`, written with Trimtab. It needs Node 20.19 or later.

\`\`\`sh
npm install
npm start          # runs it on a local control plane, and reloads when you save
npm test
npm run typecheck
npm run generate   # before each commit that changes a schema or a controller's kinds
\`\`\`

None of these needs Docker, or touches your own cluster. \`npm start\` prints the dashboard's address and an
\`export KUBECONFIG=…\` line. Paste that line into another terminal, and try:

\`\`\`sh
kubectl get ${plural}.${group}
npx trimtab why ${kind.toLowerCase()}/example
\`\`\`

## Where things are

- \`src/resources/${stem}.ts\`: the schema of ${kind}, which gives its types and its CRD.
- \`src/controllers/${stem}.ts\`: what is done for each ${kind}. Start here.
- \`src/operator.ts\` lists the controllers, and \`src/main.ts\` runs them in a cluster.
- \`samples/\`: objects that \`npm start\` and the tests apply.
- \`test/\`: a test that starts the operator gives it \`plugins: []\`, so that it opens no fixed port.
- \`vendor/\`: this project's Trimtab. Commit it, since Trimtab is not in a registry. To replace it, run
  \`npx trimtab upgrade THIS_FOLDER\` in a newer clone of Trimtab.

\`npx trimtab add resource KIND\` adds a resource. \`add controller KIND\` and \`add webhook KIND\` add to a kind that exists.

## Generated files

\`npm run generate\` writes manifests to \`deploy/\`, a Helm chart to \`chart/\` and an API reference to \`docs/api.md\`.
Commit them. CI runs \`npm run check\`, which fails if one is stale. To change a flag, or to drop an output that you do
not need, edit the scripts in \`package.json\`.

## Deploy

Put your own registry in place of \`registry.example.com\`. This builds and pushes the image, shows what would
change, asks, and applies:

\`\`\`sh
npx trimtab deploy --context CONTEXT --image registry.example.com/${name}:0.1.0
\`\`\`

To ship in your own way, push the image, and install it with Helm from \`chart/\`, whose README lists the values,
or with kubectl:

\`\`\`sh
IMAGE=$(npx trimtab image registry.example.com/${name}:0.1.0)
npx trimtab manifests --image $IMAGE | kubectl apply --server-side -f -
\`\`\`

Neither needs Docker. The \`Dockerfile\` is for an image that needs more than Node.

Two replicas run, of which one leads. If they do not work, \`npx trimtab doctor\` says why.
Before each upgrade, \`npx trimtab plan\` tells what the new code would do to the cluster.
To watch all replicas, run \`npx trimtab open --context NAME\`. \`why\` and \`logs\` take that flag too.
`;
}
