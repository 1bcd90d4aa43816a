// The benchmark's operator on @dot-i/k8s-operator, as its README teaches.
import framework from "@dot-i/k8s-operator";

/**
 * @typedef {object} Widget
 * @property {{ uid: string, generation: number }} metadata
 * @property {{ payload: string, secret?: string }} spec
 * @property {{ observedGeneration: number }} [status]
 */

class WidgetOperator extends framework.default {
  /** @override */
  async init() {
    await this.watchResource("bench.example.com", "v1", "widgets", async ({ type, object, meta }) => {
      const { metadata, spec, status } = /** @type {Widget} */ (/** @type {unknown} */ (object));
      const { uid, generation } = metadata;
      if (type === framework.ResourceEventType.Deleted || status?.observedGeneration === generation) return;

      const { apiVersion, kind, name, namespace = "" } = meta;
      /** @type {Record<string, string>} */
      const data = { payload: spec.payload };
      if (spec.secret) {
        const { body } = await this.k8sApi.readNamespacedSecret(spec.secret, namespace);
        data.secretBytes = `${Buffer.byteLength(body.data?.value ?? "", "base64")}`;
      }
      const owner = { apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true };
      const configMap = { metadata: { name, ownerReferences: [owner] }, data };
      if ((status?.observedGeneration ?? 0) > 0)
        await this.k8sApi.replaceNamespacedConfigMap(name, namespace, configMap);
      else await this.k8sApi.createNamespacedConfigMap(namespace, configMap);

      const ready = {
        type: "Ready",
        status: "True",
        reason: "Reconciled",
        message: "",
        observedGeneration: generation,
        lastTransitionTime: `${new Date().toISOString().slice(0, 19)}Z`,
      };
      await this.setResourceStatus(meta, {
        configMap: name,
        observedGeneration: generation,
        conditions: [ready],
      });
    });
  }
}

await new WidgetOperator().start();
