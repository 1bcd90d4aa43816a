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
- \`vendor/\`: the Trimtab that made this project. Commit it, since Trimtab is not in a registry.

\`npx trimtab add resource KIND\` adds a resource. \`add controller KIND\` and \`add webhook KIND\` add to a kind that exists.

## Deploy

Put your own registry in place of \`registry.example.com\`.

\`\`\`sh
IMAGE=registry.example.com/${name}:0.1.0
docker build --tag $IMAGE . && docker push $IMAGE
npx trimtab manifests --image $IMAGE --out deploy
kubectl apply --server-side -k deploy
\`\`\`

That runs two replicas, of which one leads. If they do not work, \`npx trimtab doctor\` says why.
Before each upgrade, \`npx trimtab plan\` tells what the new code would do to the cluster.
`;
}
