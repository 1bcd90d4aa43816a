// An operator in the style of the dot-i framework. The tests run it as it is, and with another first line.
const { default: Operator, ResourceEventType } = require("@dot-i/k8s-operator");

const { CRD_FILE, NAMESPACE } = process.env;
const tell = (...words) => console.log(words.join(" "));

class Notes extends Operator {
  async init() {
    const { group, versions, plural } = await this.registerCustomResourceDefinition(CRD_FILE);
    await this.watchResource(group, versions[0].name, plural, (event) => this.onNote(event), NAMESPACE);
    await this.watchResource(
      "",
      "v1",
      "configmaps",
      async ({ type, meta }) => tell(type, meta.id, meta.kind, meta.name),
      NAMESPACE,
    );
    tell("watching", new URL(this.getCustomResourceApiUri(group, "v1", plural, NAMESPACE)).pathname);
  }

  async onNote(event) {
    const { type, meta, object } = event;
    const { generation, finalizers = [], deletionTimestamp } = object.metadata;
    tell(
      type,
      meta.id,
      meta.name,
      generation,
      JSON.stringify([object.spec, object.status, finalizers, !!deletionTimestamp]),
    );
    if (
      await this.handleResourceFinalizer(event, "example.com/notes", async () => tell("cleanup", meta.name))
    )
      return;
    if (type === ResourceEventType.Deleted || object.status?.seen === object.spec.text) return;
    const next = await this.setResourceStatus(meta, { seen: object.spec.text, undeclared: true });
    const last = await this.patchResourceStatus(next, { more: "patched" });
    tell("outdated:", (await this.patchResourceStatus(meta, { more: "outdated" })) === null, last.kind);
  }
}

const operator = new Notes();
operator.start();
process.on("SIGTERM", () => operator.stop());
