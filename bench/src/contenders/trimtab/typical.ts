// The typical operator on Trimtab, as the manual teaches it and with every default.
import { createHash } from "node:crypto";
import { createOperator, defineController, isReady } from "trimtab";
import { ConfigMap, Deployment, Secret, Service } from "trimtab/kinds";
import { App } from "../../typical/app.ts";
import { countRun } from "./tally.ts";

const apps = defineController(App, {
  owns: [ConfigMap, Deployment, Service],
  reads: [Secret],
  async reconcile({ metadata: { name, namespace }, spec }, ctx) {
    countRun();
    const secret = await ctx.get(Secret, spec.secret);
    if (!secret) return ctx.wait("SecretMissing", "The Secret does not exist");
    const password = secret.data?.password ?? "";
    const digest = createHash("sha256").update(password, "base64").digest("hex");
    const labels = { app: name };

    await ctx.apply(ConfigMap, { metadata: { name }, data: { "app.conf": spec.config } });
    const deployment = await ctx.apply(Deployment, {
      metadata: { name },
      spec: {
        replicas: spec.replicas,
        selector: { matchLabels: labels },
        template: {
          metadata: { labels, annotations: { "bench.example.com/password": digest } },
          spec: {
            containers: [
              {
                name: "app",
                image: spec.image,
                ports: [{ containerPort: 8080 }],
                envFrom: [{ secretRef: { name: spec.secret } }],
                volumeMounts: [{ name: "config", mountPath: "/etc/app" }],
              },
            ],
            volumes: [{ name: "config", configMap: { name } }],
          },
        },
      },
    });
    await ctx.apply(Service, {
      metadata: { name },
      spec: { selector: labels, ports: [{ name: "web", port: 80, targetPort: 8080 }] },
    });
    await ctx.prune();

    ctx.setStatus({ url: `http://${name}.${namespace}.svc` });
    return isReady(deployment) ? undefined : ctx.wait("RollingOut", "The Pods are starting");
  },
});

export default createOperator({ name: "bench", controllers: [apps] });
