// Events as an operator emits them, for tests of what a gateway makes of them.
const kind = { apiVersion: "example.com/v1", kind: "Site", plural: "sites", singular: "site" };
const controllers = [
  { name: "site", kind: { ...kind, shortNames: [], scope: "Namespaced" }, concurrency: 4 },
];
let count = 0;

export const subject = (name, namespace = "shop") => ({
  controller: "site",
  object: { apiVersion: kind.apiVersion, kind: kind.kind, namespace, name, uid: `uid-${namespace}-${name}` },
});

export const event = (type, fields) => ({ type, time: Date.now(), ...fields });

export const started = (instance = "one") =>
  event("operator", { state: "started", name: "web", instance, server: "https://cluster", controllers });

export const log = (message, fields = {}) => event("log", { level: "info", message, ...fields });

/** The two events of one run. `fields` go into its record. */
export function run(name, { namespace = "shop", id = `run-${++count}`, ...fields } = {}) {
  const start = {
    run: { ...subject(name, namespace), id },
    handler: "reconcile",
    causes: fields.causes ?? [{ type: "edited" }],
    attempt: 1,
    queuedFor: 1,
  };
  const record = {
    ...start,
    ...{ operator: "web", started: Date.now(), duration: 5, object: { metadata: { name } } },
    ...{ clock: [], reads: [], writes: [], logs: [], events: [], related: [] },
    ...{ outcome: "ready", reason: "Reconciled", message: "" },
    ...fields,
  };
  const { outcome, reason, message, duration, next } = record;
  const end = {
    run: start.run,
    outcome,
    reason,
    message,
    duration,
    next,
    clusterFault: false,
    writes: 0,
    record,
  };
  return [event("run-started", start), event("run-ended", end)];
}

/** One call of a webhook. `fields` go into its record. */
export function admission(name, { kind = "Site", namespace = "shop", ...fields } = {}) {
  const record = {
    ...{ id: `call-${++count}`, webhook: "site", handler: "validate", operation: "CREATE" },
    ...{ object: { apiVersion: "example.com/v1", kind, namespace, name }, user: "admin", dryRun: false },
    ...{ verdict: "allowed", allowed: true, problems: [], warnings: [], patch: [], duration: 1 },
  };
  return event("admission", { admission: { ...record, ...fields } });
}
