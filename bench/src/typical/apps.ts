// Making Apps, and checking what a contender has made of them.
import { createHash } from "node:crypto";
import { isReady, type Kind, type ObjectOf } from "trimtab";
import { ConfigMap, Deployment, Secret, Service } from "trimtab/kinds";
import { createAll, listAll, pathOf } from "../api-server.ts";
import type { Stage } from "../comparison/stage.ts";
import { payloadFor } from "../widgets.ts";
import { App } from "./app.ts";

const passwordOf = (name: string): string => `the password of ${name}`;

/** Creates Apps, each with a Secret of its own. */
export async function createApps({ plane, signal }: Stage, count: number): Promise<void> {
  await createAll(plane, pathOf(Secret), { count, signal }, (index) => ({
    metadata: { name: `app-${index}` },
    stringData: { password: passwordOf(`app-${index}`) },
  }));
  await createAll(plane, pathOf(App), { count, signal }, (index) => {
    const name = `app-${index}`;
    const spec = { image: "app:1.0", replicas: 1, config: payloadFor(name), secret: name };
    return { apiVersion: App.apiVersion, kind: App.kind, metadata: { name }, spec };
  });
}

/** Throws unless each App owns the right children, and its Deployment has rolled out. No figure counts without this. */
export async function verifyApps({ plane, signal }: Stage, count: number): Promise<void> {
  const verify = async <K extends Kind>(kind: K, isRight: (child: ObjectOf<K>, name: string) => boolean) => {
    let right = 0;
    for await (const child of listAll<ObjectOf<K>>(plane, pathOf(kind), signal)) {
      const { name, ownerReferences } = child.metadata;
      const isOwned = ownerReferences?.some((owner) => owner.kind === App.kind && owner.name === name);
      if (isOwned && isRight({ ...child, apiVersion: kind.apiVersion, kind: kind.kind }, name)) right++;
    }
    if (right !== count) throw new Error(`Only ${right} of ${count} Apps have the right ${kind.kind}.`);
  };
  await verify(ConfigMap, ({ data }, name) => data?.["app.conf"] === payloadFor(name));
  await verify(Service, ({ spec }, name) => spec?.selector?.app === name);
  await verify(Deployment, (deployment, name) => {
    const digest = createHash("sha256").update(passwordOf(name)).digest("hex");
    const annotations = deployment.spec?.template.metadata?.annotations;
    return isReady(deployment) && annotations?.["bench.example.com/password"] === digest;
  });
}
