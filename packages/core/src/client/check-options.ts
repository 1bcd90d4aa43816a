// What the REST API and other clients call our options. In plain JavaScript nothing else would catch
// them, and ignoring one would list everything, or carry out a write that was meant as a trial.
const OTHER_NAMES = new Map([
  ["labelSelector", "labels"],
  ["fieldSelector", "fields"],
  ["selector", "labels"],
  ["limit", "pageSize"],
  ["dryrun", "dryRun"],
  ["patchType", "type"],
  ["propagationPolicy", "propagation"],
  ["gracePeriodSeconds", "gracePeriod"],
  ["timeoutSeconds", "timeout"],
  ["subResource", "subresource"],
  ["tailLines", "tail"],
  ["sinceSeconds", "since"],
  ["sinceTime", "since"],
]);

/** Refuses options that would silently not do what was meant. */
export function checkOptions(options: unknown): void {
  if (typeof options !== "object" || options === null) {
    throw new TypeError('The options must be an object, such as { namespace: "default" }.');
  }
  for (const key in options) {
    const ours = OTHER_NAMES.get(key);
    if (ours) throw new TypeError(`There is no option ${key}. Use ${ours}.`);
  }
}
