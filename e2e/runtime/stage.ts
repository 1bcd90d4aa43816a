import { randomBytes } from "node:crypto";
import { createOperator, defineResource, z } from "@trimtab/core";
import { startFaultProxy, waitFor } from "@trimtab/testing";
import { expect, onTestFinished } from "vitest";
import { plane } from "../support/plane.ts";
import { Widget } from "./resources.ts";

/** For what takes dozens of requests in a row, such as a rollout, or the namespace controller's sweep of every kind. */
export const patiently = { timeout: { seconds: 60 } };

/** A promise that a test settles by hand, to stop a handler at an exact point. */
export function gate() {
  let open;
  const opened = new Promise<void>((resolve) => (open = resolve));
  onTestFinished(() => open());
  return { opened, open };
}

/** One condition of an object. */
export const condition = (object, type = "Ready") =>
  object?.status?.conditions?.find((it) => it.type === type);

/** A resource that no other test knows, for tests that install, change or remove a CRD. */
export function privateResource(options = {}) {
  const group = `t${randomBytes(4).toString("hex")}.example.com`;
  return defineResource({ group, version: "v1", kind: "Gizmo", spec: z.object({}), ...options });
}

/** A namespace, a fault proxy, and operators that work in the one through the other. All end with the test. */
export async function stage({ on = plane, proxyOptions = {} } = {}) {
  const namespace = await on.namespace();
  const proxy = await startFaultProxy(on, proxyOptions);
  const { client } = on;
  const events = [];
  const logs = [];
  const operators = [];
  const at = (level) => (fields, message) => logs.push({ level, message, ...fields });
  onTestFinished(async () => {
    await Promise.all(operators.map((operator) => operator.stop()));
    await proxy.stop();
  });

  const self = {
    namespace,
    proxy,
    events,
    logs,
    /** What the last operator gave its plugin. */
    host: undefined,

    /** Starts an operator, without waiting for it to be ready. */
    async launch(controllers, options = {}) {
      const operator = createOperator({
        name: "test",
        controllers: [controllers].flat(),
        kubeconfig: proxy.kubeconfig,
        namespaces: [namespace],
        logger: { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") },
        logLevel: "debug",
        drainTimeout: { milliseconds: 200 },
        plugins: [
          { name: "test", start: (host) => void (self.host = host).subscribe((event) => events.push(event)) },
        ],
        ...options,
      });
      operators.push(operator);
      await operator.start();
      return operator;
    },
    async start(controllers, options = {}) {
      const operator = await self.launch(controllers, options);
      await operator.ready({ signal: AbortSignal.timeout(30_000) });
      return operator;
    },

    create: (kind, name, body = {}) =>
      client.create(kind, { ...body, metadata: { name, ...body.metadata } }, { namespace }),
    widget: (name, spec = {}, metadata = {}) => self.create(Widget, name, { spec, metadata }),
    get: (kind, name) => client.get(kind, name, { namespace }),
    list: (kind) => client.list(kind, { namespace }),
    patch: (kind, name, patch, options = {}) => client.patch(kind, name, patch, { namespace, ...options }),
    delete: (kind, name, options = {}) => client.delete(kind, name, { namespace, ...options }),
    until: (kind, name, until = (_object) => true, options = {}) =>
      on.waitFor(kind, name, { namespace, until, ...options }),
    gone: (kind, name) => on.waitForAbsence(kind, name, { namespace, ...patiently }),

    /** Waits until the object's current generation has been given this reason. Its run may not have heard so yet. */
    stored: (name, reason, kind = Widget) =>
      self.until(
        kind,
        name,
        (it) => condition(it)?.reason === reason && it.status.observedGeneration === it.metadata.generation,
      ),
    /** The same, and until the run that gave it has ended. */
    async reason(name, reason, kind = Widget) {
      const object = await self.stored(name, reason, kind);
      const { uid, generation } = object.metadata;
      const [runs, ends] = [self.runs, self.ends].map(
        (of) => () => of().filter((it) => it.run.object.uid === uid),
      );
      const begun = runs().length;
      // A run that is in progress may be a later one, which the test holds up.
      const gaveIt = (end) => end?.reason === reason && end.record?.object.metadata.generation === generation;
      await waitFor(() => ends().length >= begun || gaveIt(ends().at(-1)), {
        description: `the end of ${name}'s run`,
      });
      return object;
    },
    /** Edits a Widget's spec, and waits for the reason that the new generation is given. */
    async edit(name, spec, reason = "Reconciled") {
      await self.patch(Widget, name, { spec });
      return self.reason(name, reason);
    },
    /** The writes that an operator makes when it starts again and has run an object. */
    async writesAtRestart(operator, name) {
      await operator.stop();
      proxy.clearLog();
      const runs = self.ends(name).length;
      await operator.start();
      await self.ended(name, runs + 1);
      return self.writes();
    },
    ready: (name, kind = Widget) => self.reason(name, "Reconciled", kind),

    of: (type, name?) =>
      events.filter((it) => it.type === type && (!name || (it.run?.object ?? it.object).name === name)),
    /** The states that an object has been told to be in. */
    states: (name) => self.of("object", name).map(({ state }) => state),
    runs: (name?) => self.of("run-started", name),
    ends: (name?) => self.of("run-ended", name),
    ended: (name, count) =>
      waitFor(() => self.ends(name)[count - 1], { description: `run ${count} of ${name}` }),
    record: async (name, count) => (await self.ended(name, count)).record,
    /** The writes in the records, once no run is in progress. */
    async recordedWrites(name?) {
      await waitFor(() => self.runs(name).length === self.ends(name).length);
      return self.ends(name).flatMap(({ record }) => record.writes);
    },
    diagnoses: () => self.of("diagnosis-began").map(({ diagnosis }) => diagnosis),
    causes: (name) => self.runs(name).map(({ causes }) => causes.map(({ type }) => type).join("+")),
    problems: () => logs.filter(({ level }) => level === "warn" || level === "error"),
    writes: () =>
      proxy.writes.map(({ verb, resource, subresource, name }) =>
        [verb, resource, name, subresource].filter(Boolean).join(" "),
      ),

    /** Waits until the watches have shown this many changes of an object that caused no run. */
    ignored: (name, count) =>
      waitFor(() => self.of("ignored", name).length >= count, { description: `${count} ignored changes` }),

    /**
     * Proves that nothing is queued, by sending a new object through the same watch and queue. The
     * controller must reconcile Widgets.
     */
    async flush(labels = {}) {
      const name = `flush-${randomBytes(3).toString("hex")}`;
      await self.widget(name, { text: "flush" }, { labels });
      await self.ended(name, 1);
      await waitFor(() => self.runs().length === self.ends().length);
    },

    expectQuietLog: () => expect(self.problems()).toEqual([]),
  };
  return self;
}
