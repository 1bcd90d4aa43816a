// Objects and patches over so few names that most patches meet what is already there.
import fc from "fast-check";

type Fields = Record<string, fc.Arbitrary<unknown>>;

const NAMES = ["a", "b", "c", "d"];
const PORTS = [1, 2, 3, 4];

const text = fc.constantFrom("x", "y", "z");
const some = (fields: Fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const join = (...parts: fc.Arbitrary<object>[]) => fc.tuple(...parts).map((all) => Object.assign({}, ...all));
const has = (name: string, value: fc.Arbitrary<unknown>) => value.map((given) => ({ [name]: given }));
const rarely = <T>(rare: fc.Arbitrary<T>, usual: fc.Arbitrary<T>) =>
  fc.oneof({ arbitrary: usual, weight: 5 }, { arbitrary: rare, weight: 1 });
const seldom = (part: fc.Arbitrary<object>) => rarely(part, fc.constant({}));

/** Objects of each kind, by kind. With `isPatch` they also hold nulls and directives. */
export function objectsOf(isPatch: boolean): Record<string, fc.Arbitrary<object>> {
  const inPatch = (part: fc.Arbitrary<object>) => (isPatch ? seldom(part) : fc.constant({}));
  const orNull = (value: fc.Arbitrary<unknown>) => (isPatch ? rarely(fc.constant(null), value) : value);
  const map = (fields: Fields) =>
    some(Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, orNull(value)])));
  const texts = map({ a: text, b: text, c: text });
  const directed = (directive: string) => join(texts, inPatch(fc.constant({ $patch: directive })));
  const retaining = (fields: Fields, key: string[] = []) =>
    fc.tuple(map(fields), fc.subarray(Object.keys(fields)), fc.boolean()).map(([given, more, retains]) => ({
      ...given,
      ...(isPatch && retains && { $retainKeys: [...new Set([...key, ...Object.keys(given), ...more])] }),
    }));

  function keyed(
    name: string,
    key: string,
    keys: unknown[],
    item: fc.Arbitrary<object>,
  ): fc.Arbitrary<object> {
    const entry = fc.tuple(item, fc.constantFrom("set", "set", "set", "order", "delete"));
    const entries = fc.array(entry, { minLength: keys.length, maxLength: keys.length });
    const mode = fc.constantFrom(
      "plain",
      "plain",
      "plain",
      "ordered",
      "ordered",
      "only order",
      "replace",
      "absent",
    );
    // kubectl fails to order a list that is empty.
    const names = fc.shuffledSubarray(keys, { minLength: isPatch ? 0 : 1 });
    return fc.tuple(names, entries, mode).map(([chosen, all, mode]) => {
      const rows = chosen.map((value, index) => ({
        id: { [key]: value },
        body: all[index]![0],
        role: all[index]![1],
      }));
      if (mode === "absent") return {};
      if (!isPatch) return { [name]: rows.map(({ id, body }) => ({ ...id, ...body })) };
      const items = rows
        .filter(({ role }) => role !== "order")
        .map(({ id, body, role }) => ({ ...id, ...(role === "delete" ? { $patch: "delete" } : body) }));
      const order = rows.filter(({ role }) => role !== "delete").map(({ id }) => id);
      // kubectl fails on an order that has nothing to order, or that comes with only deletions.
      const ordered = rows.some(({ role }) => role === "set") && { [`$setElementOrder/${name}`]: order };
      if (mode === "only order") return { ...ordered };
      if (mode === "replace") return { [name]: [...items, { $patch: "replace" }] };
      return { [name]: items, ...(mode === "ordered" && ordered) };
    });
  }

  const finalizers = fc
    .tuple(fc.shuffledSubarray(NAMES, { minLength: 1 }), fc.nat(4), fc.nat(2))
    .map(([names, cut, mode]) => {
      if (!isPatch || mode === 0) return { finalizers: names };
      const other =
        mode === 1
          ? { "$deleteFromPrimitiveList/finalizers": names.slice(cut) }
          : { "$setElementOrder/finalizers": names };
      return { finalizers: names.slice(0, cut), ...other };
    });
  // kubectl drops a map with `$patch: replace` where there was none, so every object has labels.
  const metadata = join(
    has("labels", directed("replace")),
    map({ annotations: directed("delete") }),
    finalizers,
  );
  const container = join(
    map({
      image: text,
      args: fc.array(text, { maxLength: 2 }),
      resources: map({ limits: directed("delete") }),
    }),
    keyed("env", "name", NAMES, map({ value: text })),
    keyed("ports", "containerPort", PORTS, map({ name: text })),
    keyed("volumeMounts", "mountPath", NAMES, map({ name: text })),
  );
  const pod = join(
    keyed("containers", "name", NAMES, container),
    keyed(
      "volumes",
      "name",
      NAMES,
      retaining({ emptyDir: map({ medium: text }), secret: map({ secretName: text }) }, ["name"]),
    ),
    keyed("hostAliases", "ip", NAMES, map({ hostnames: fc.array(text, { maxLength: 2 }) })),
    map({ tolerations: fc.array(some({ key: text, value: text }), { maxLength: 2 }), nodeSelector: texts }),
  );
  const strategy = retaining({ type: text, rollingUpdate: map({ maxSurge: fc.oneof(fc.nat(3), text) }) });
  const specs = {
    "apps/v1/Deployment": join(map({ replicas: fc.nat(3), strategy }), has("template", has("spec", pod))),
    "v1/Service": join(
      map({ selector: texts }),
      keyed("ports", "port", PORTS, map({ targetPort: fc.oneof(fc.nat(3), text) })),
    ),
    "policy/v1/PodDisruptionBudget": map({ selector: map({ matchLabels: texts }), minAvailable: fc.nat(3) }),
  };
  return Object.fromEntries(
    Object.entries(specs).map(([kind, spec]) => [kind, join(has("metadata", metadata), has("spec", spec))]),
  );
}
