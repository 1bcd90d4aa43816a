import { type BodyOf, createOperator, defineController, defineResource, isReady, z } from "trimtab";
import { ConfigMap, Deployment, Secret, Service } from "trimtab/kinds";

/** One page of HTML, served by nginx. */
export const Website = defineResource({
  group: "example.com",
  version: "v1",
  kind: "Website",
  spec: z.object({
    html: z.string().describe("The page to serve."),
    replicas: z.int().min(0).default(1).describe("How many web servers to run."),
    tlsSecret: z
      .string()
      .optional()
      .describe("A Secret with tls.crt and tls.key. With it, the site uses HTTPS."),
  }),
  status: z.object({ url: z.string().describe("The site's address inside the cluster.") }),
});

const websites = defineController(Website, {
  owns: [ConfigMap, Deployment, Service],
  reads: [Secret],
  async reconcile({ metadata: { name, namespace }, spec }, ctx) {
    // A read is a subscription: this runs again when the Secret appears or changes.
    const tls = spec.tlsSecret ? await ctx.get(Secret, spec.tlsSecret) : undefined;
    if (spec.tlsSecret && !tls) return ctx.wait("SecretMissing", `Secret ${spec.tlsSecret} does not exist`);

    const data = { "index.html": spec.html, "default.conf": nginxConfig(tls) };
    await ctx.apply(ConfigMap, { metadata: { name }, data });
    const deployment = await ctx.apply(Deployment, webServer(name, spec.replicas, tls));
    await ctx.apply(Service, {
      metadata: { name },
      spec: { selector: podLabels(name), ports: [{ name: "web", port: tls ? 443 : 80, targetPort: 8080 }] },
    });
    await ctx.prune();

    ctx.setStatus({ url: `${tls ? "https" : "http"}://${name}.${namespace}.svc` });
    if (!isReady(deployment)) return ctx.wait("RollingOut", "The web server is starting");
  },
  // A new version of this operator, or a renewed certificate, restarts two sites at a time.
  rollout: { atOnce: 2 },
});

export default createOperator({ name: "website", controllers: [websites] });

function podLabels(name: string) {
  return { "example.com/website": name };
}

function nginxConfig(tls: Secret | undefined): string {
  const listen = tls
    ? "listen 8080 ssl; ssl_certificate /tls/tls.crt; ssl_certificate_key /tls/tls.key;"
    : "listen 8080;";
  return `server { ${listen} root /site; }\n`;
}

function webServer(name: string, replicas: number, tls: Secret | undefined): BodyOf<typeof Deployment> {
  const file = (key: string) => ({ name, items: [{ key, path: key }] });
  return {
    metadata: { name },
    spec: {
      replicas,
      selector: { matchLabels: podLabels(name) },
      template: {
        metadata: {
          labels: podLabels(name),
          // nginx reads its certificate only when it starts, so a renewed one must roll the Pods.
          annotations: { "example.com/tls-version": tls?.metadata.resourceVersion ?? "none" },
        },
        spec: {
          containers: [
            {
              name: "nginx",
              image: "nginx:1.29-alpine",
              ports: [{ containerPort: 8080 }],
              volumeMounts: [
                { name: "site", mountPath: "/site" },
                { name: "config", mountPath: "/etc/nginx/conf.d" },
                ...(tls ? [{ name: "tls", mountPath: "/tls" }] : []),
              ],
            },
          ],
          volumes: [
            { name: "site", configMap: file("index.html") },
            { name: "config", configMap: file("default.conf") },
            ...(tls ? [{ name: "tls", secret: { secretName: tls.metadata.name } }] : []),
          ],
        },
      },
    },
  };
}
