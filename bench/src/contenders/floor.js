// The least that an operator in Node can cost: the same work on bare node:http2. It keeps both kinds in memory and
// mends a ConfigMap that differs, as any operator must. It checks nothing, logs nothing, and exits on any fault.
import { readFileSync } from "node:fs";
import { connect } from "node:http2";

/**
 * @typedef {{ name: string, namespace: string, uid: string, generation: number, resourceVersion: string }} Metadata
 * @typedef {{ metadata: Metadata, data: Record<string, string> }} Data A ConfigMap or a Secret.
 * @typedef {object} Widget
 * @property {Metadata} metadata
 * @property {{ payload: string, secret?: string }} spec
 * @property {{ observedGeneration: number }} [status]
 */

const WORKERS = 16;
const API = "bench.example.com/v1";

const kubeconfig = readFileSync(process.env.KUBECONFIG ?? "", "utf8");
/** @param {string} key */
const setting = (key) => new RegExp(`${key}: (\\S+)`).exec(kubeconfig)?.[1] ?? "";
const session = connect(setting("server"), {
  ca: atob(setting("certificate-authority-data")),
  settings: { initialWindowSize: 2 ** 20 },
});
session.on("connect", () => session.setLocalWindowSize(2 ** 24));
const authorization = `Bearer ${setting("token")}`;

/** @type {Map<string, Widget>} */
const widgets = new Map();
/** @type {Map<string, Data>} */
const configMaps = new Map();
/** @type {string[]} The keys from `head` on are waiting. */
const line = [];
let head = 0;
/** @type {Set<string>} */
const waiting = new Set();
/** @type {Set<string>} */
const running = new Set();
let isListed = false;

await Promise.all([follow(`/apis/${API}/widgets`, widgets), follow("/api/v1/configmaps", configMaps)]);
isListed = true;
work();

/**
 * @param {string} path
 * @param {string} [patchType]
 * @param {object} [patch]
 * @returns {Promise<unknown>}
 */
function call(path, patchType, patch) {
  return new Promise((resolve, reject) => {
    const headers = patchType ? { ":method": "PATCH", "content-type": `application/${patchType}` } : {};
    const stream = session.request({ ":path": path, authorization, ...headers });
    let text = "";
    stream.on("response", (answer) => {
      const failed = Number(answer[":status"]) >= 300;
      stream.on("end", () => (failed ? reject(new Error(text)) : resolve(JSON.parse(text))));
    });
    stream.setEncoding("utf8").on("data", (/** @type {string} */ chunk) => (text += chunk));
    // Only a full collection frees a stream, and these would keep the answer with it.
    stream.on("close", () => stream.removeAllListeners());
    stream.end(patch && JSON.stringify(patch));
  });
}

/**
 * Lists a kind into a map, and goes on watching it.
 * @template {{ metadata: Metadata }} T
 * @param {string} path
 * @param {Map<string, T>} objects
 */
async function follow(path, objects) {
  let version = "";
  for (let token = ""; !version || token;) {
    const page = /** @type {{ items: T[], metadata: { resourceVersion: string, continue?: string } }} */ (
      await call(`${path}?limit=500&continue=${encodeURIComponent(token)}`)
    );
    for (const object of page.items) keep(objects, object);
    version = page.metadata.resourceVersion;
    token = page.metadata.continue ?? "";
  }
  const watch = () => {
    const stream = session.request({
      ":path": `${path}?watch=true&resourceVersion=${version}`,
      authorization,
    });
    let rest = "";
    stream.setEncoding("utf8").on("end", watch);
    stream.on("data", (/** @type {string} */ chunk) => {
      const lines = (rest + chunk).split("\n");
      rest = lines.pop() ?? "";
      for (const text of lines) {
        /** @type {unknown} */
        const event = JSON.parse(text);
        const { type, object } = /** @type {{ type: string, object: T }} */ (event);
        if (type === "ERROR") throw new Error(text);
        version = object.metadata.resourceVersion;
        keep(objects, object, type === "DELETED");
      }
      work();
    });
  };
  watch();
}

/**
 * @template {{ metadata: Metadata }} T
 * @param {Map<string, T>} objects
 * @param {T} object
 */
function keep(objects, object, isDeleted = false) {
  const key = `${object.metadata.namespace}/${object.metadata.name}`;
  if (isDeleted) objects.delete(key);
  else if (Number(objects.get(key)?.metadata.resourceVersion) >= Number(object.metadata.resourceVersion))
    return;
  else objects.set(key, object);
  enqueue(key);
}

/** @param {string} key */
function enqueue(key) {
  if (!waiting.has(key)) line.push(key);
  waiting.add(key);
}

function work() {
  while (isListed && running.size < WORKERS && head < line.length) {
    const key = line[head++] ?? "";
    waiting.delete(key);
    // It is looked at again when its run ends.
    if (running.has(key)) continue;
    const widget = widgets.get(key);
    if (!widget || isServed(key)) continue;
    running.add(key);
    void serve(widget).then(() => {
      running.delete(key);
      if (!isServed(key)) enqueue(key);
      work();
    });
  }
}

/** @param {string} key */
function isServed(key) {
  const { metadata, spec, status } = widgets.get(key) ?? {};
  return (
    status?.observedGeneration === metadata?.generation && configMaps.get(key)?.data.payload === spec?.payload
  );
}

/** @param {Widget} widget */
async function serve({ metadata: { name, namespace, uid, generation }, spec }) {
  /** @type {Record<string, string>} */
  const data = { payload: spec.payload };
  if (spec.secret) {
    const secret = /** @type {Data} */ (await call(`/api/v1/namespaces/${namespace}/secrets/${spec.secret}`));
    data.secretBytes = `${Buffer.byteLength(secret.data.value ?? "", "base64")}`;
  }
  const owner = { apiVersion: API, kind: "Widget", name, uid, controller: true, blockOwnerDeletion: true };
  const configMap = await call(
    `/api/v1/namespaces/${namespace}/configmaps/${name}?fieldManager=floor&force=true`,
    "apply-patch+yaml",
    { apiVersion: "v1", kind: "ConfigMap", metadata: { name, ownerReferences: [owner] }, data },
  );
  keep(configMaps, /** @type {Data} */ (configMap));
  const ready = {
    type: "Ready",
    status: "True",
    reason: "Reconciled",
    message: "",
    observedGeneration: generation,
    lastTransitionTime: `${new Date().toISOString().slice(0, 19)}Z`,
  };
  const widget = await call(
    `/apis/${API}/namespaces/${namespace}/widgets/${name}/status?fieldManager=floor`,
    "merge-patch+json",
    { status: { configMap: name, observedGeneration: generation, conditions: [ready] } },
  );
  keep(widgets, /** @type {Widget} */ (widget));
}
