// A whole new project.
import { linkWith } from "./links.ts";
import { checkName } from "./names.ts";
import type { Plan } from "./plan.ts";
import { readme } from "./readme.ts";
import { firstController, resourceFile, resourceOf, sampleFile, type ResourceRequest } from "./resource.ts";
import { WORKFLOW, WORKFLOW_BY_HAND } from "./workflow.ts";

/** A new project. */
export interface ProjectRequest {
  /** The name of the operator and of its package. */
  readonly name: string;
  readonly resource: ResourceRequest;
  /** The file name of the packed Trimtab, which the caller puts into `vendor/`. */
  readonly tarball: string;
  /** Whether the folder has a workflow at `WORKFLOW.path` already, which is then left as it is. */
  readonly hasWorkflow?: boolean;
}

const ENTRY = "src/operator.ts";

const MAIN = `import operator from "./operator.ts";

await operator.run();
`;

const SAMPLES_TEST = `// This runs a real etcd and kube-apiserver on loopback. It never touches your own cluster.
import { startControlPlane } from "trimtab/testing";
import { afterAll, expect, test } from "vitest";
import operator from "../src/operator.ts";

const samples = \`\${import.meta.dirname}/../samples\`;

const plane = await startControlPlane({ crds: operator.resources });
// With no plugins it opens no port for metrics or the gateway, so tests can run side by side.
await operator.start({ kubeconfig: plane.kubeconfig, logLevel: "warn", plugins: [] });
afterAll(async () => {
  await operator.stop();
  await plane.stop();
});

test("every sample becomes ready", async () => {
  await plane.kubectl(["apply", "-f", samples]);

  const kinds = operator.resources.map(({ plural, group }) => \`\${plural}.\${group}\`).join();
  const waiting = plane.kubectl(["wait", kinds, "--all", "-A", "--for=condition=Ready", "--timeout=45s"]);

  await expect(waiting).resolves.toContain("condition met");
});
`;

const VITEST = `import { defineConfig } from "vitest/config";

// Longer than the test kit's own waits, whose failures show the object's last state.
export default defineConfig({ test: { testTimeout: 60_000, hookTimeout: 120_000 } });
`;

const TSCONFIG = `{
  "compilerOptions": {
    "target": "es2023",
    "module": "nodenext",
    "types": ["node"],
    "strict": true,
    "noUncheckedIndexedAccess": true,
    "verbatimModuleSyntax": true,
    "allowImportingTsExtensions": true,
    "skipLibCheck": true,
    "noEmit": true
  },
  "include": ["src", "test"]
}
`;

const DOCKERFILE = `FROM node:24-slim AS build
WORKDIR /app
COPY package*.json ./
COPY vendor vendor
RUN npm install --no-audit --no-fund
COPY . .
RUN npm run build

FROM node:24-slim
WORKDIR /app
COPY --from=build /app/dist dist
# A number, or Kubernetes cannot tell that it is not root.
USER 65532:65532
CMD ["node", "--enable-source-maps", "dist/operator.mjs"]
`;

/** The files of a project that compiles, passes its tests and runs. */
export function planProject({ name, resource: request, tarball, hasWorkflow }: ProjectRequest): Plan {
  checkName("operator", name);
  const resource = resourceOf(request);
  const link = linkWith(".ts");
  const definition = resourceFile(resource, "src/");
  const sample = sampleFile(resource);
  const places = { source: "src/", definition: definition.path, link };
  const { identifier, controller, test } = firstController(resource, places);
  const operator = `import { createOperator } from "trimtab";
import { gateway } from "trimtab/gateway";
import { metrics } from "trimtab/telemetry";
import { ${identifier} } from "${link(ENTRY, controller.path)}";

export { ${resource.kind} } from "${link(ENTRY, definition.path)}";

export default createOperator({
  name: "${name}",
  controllers: [${identifier}],
  // Metrics for Prometheus on port 8080, and the gateway for \`trimtab why\` and the dashboard on loopback.
  plugins: [metrics(), gateway()],
});
`;
  const texts = {
    [ENTRY]: operator,
    "src/main.ts": MAIN,
    "test/samples.test.ts": SAMPLES_TEST,
    "package.json": manifest(name, tarball),
    "tsconfig.json": TSCONFIG,
    "vitest.config.ts": VITEST,
    Dockerfile: DOCKERFILE,
    ".dockerignore": ".git\nnode_modules\ndist\n",
    ".gitignore": "node_modules/\ndist/\n",
    "README.md": readme(name, resource),
  };
  const others = Object.entries(texts).map(([path, text]) => ({ path, text }));
  return {
    files: [definition, controller, sample, test, ...others, ...(hasWorkflow ? [] : [WORKFLOW])],
    insertions: [],
    byHand: hasWorkflow ? WORKFLOW_BY_HAND : [],
  };
}

function manifest(name: string, tarball: string): string {
  const content = {
    name,
    version: "0.1.0",
    private: true,
    type: "module",
    engines: { node: ">=20.19" },
    scripts: {
      start: "trimtab dev",
      test: "vitest run",
      typecheck: "tsc",
      build: "trimtab build",
      // Each generator's flags stand once, so `check` cannot come to differ from `generate`.
      manifests: "trimtab manifests --out deploy",
      chart: "trimtab chart --out chart",
      docs: "trimtab crd docs --out docs/api.md",
      generate: "npm run manifests && npm run chart && npm run docs",
      check: "npm run manifests -- --check && npm run chart -- --check && npm run docs -- --check",
    },
    dependencies: { trimtab: `file:vendor/${tarball}` },
    devDependencies: { "@types/node": "^20.19.0", typescript: "~6.0", vitest: "^4.1.0" },
  };
  return `${JSON.stringify(content, undefined, 2)}\n`;
}
