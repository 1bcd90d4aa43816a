// The children that a history can have, their fields, and the values that each field can take.
import type { BodyOf, Kind } from "@trimtab/core";
import { Deployment, Secret, Service, StatefulSet } from "@trimtab/core/kinds";
import fc from "fast-check";
import { type Place, readAt, withValue } from "./place.ts";
import { Gadget } from "./resources.ts";

/** A part of a child that is declared, edited and dropped as a whole. */
export interface Field {
  readonly place: Place;
  /** Any two have the same members, or members that exclude each other. So a hand edit adds nothing foreign. */
  readonly values: fc.Arbitrary<unknown>;
  /** The child is invalid without it. */
  readonly isRequired?: boolean;
  /** It is an entry of a map or a list that can be declared empty. */
  readonly isEntry?: boolean;
  /** What the server stores when nobody sets it. */
  readonly fallback?: unknown;
}

/** Values by the name of their field. */
export type Values = Readonly<Record<string, unknown>>;

/** One child that an owner can have. */
export interface Child {
  readonly kind: Kind;
  readonly fields: Readonly<Record<string, Field>>;
  /** What it has besides its fields. */
  readonly base?: (name: string) => object;
  /** It is made once, with a generated password. */
  readonly isGenerated?: boolean;
}

// What JSON, YAML, Go, JSON pointers or `String.replace` treat specially.
const AWKWARD = [
  ..."<>&\"'\\/~ \n\r\t\b\f\0\x1b\x7f\x85\u2028\u2029\ufeff\ufffd\uffffé😀",
  "\\u003c",
  "$&",
  "null",
];
const pieces = fc.array(fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ unit: "binary", maxLength: 2 })), {
  maxLength: 5,
});

/** Any text that the server can store. */
export const text = pieces.map((all) => all.join(""));
// The marker keeps it apart from every message, in which it would be redacted.
const secret = pieces.map((all) => Buffer.from(all.map((piece) => `§${piece}§`).join("")).toString("base64"));
const word = fc.constantFrom("one", "two", "");
const oneOf = (...values: unknown[]) => fc.constantFrom(...values);

function entries(parent: Place, prefix: string, steps: Place, values: Field["values"]): Child["fields"] {
  return Object.fromEntries(
    steps.map((step) => [
      `${prefix} ${typeof step === "string" ? step : step.name}`,
      { place: [...parent, step], values, isEntry: true },
    ]),
  );
}

const METADATA = {
  ...entries(["metadata", "labels"], "label", ["tier"], word),
  ...entries(["metadata", "annotations"], "annotation", ["example.com/note"], text),
};

const POD = ["spec", "template", "spec"];
const CONTAINER = [...POD, "containers", { name: "main" }];
const variable = fc.oneof(
  fc.record({ value: text }),
  oneOf(
    { valueFrom: { fieldRef: { fieldPath: "metadata.name" } } },
    { valueFrom: { secretKeyRef: { name: "password", key: "password" } } },
  ),
);
const WORKLOAD: Child["fields"] = {
  ...METADATA,
  ...entries([...CONTAINER, "env"], "env", [{ name: "A" }, { name: "B" }], variable),
  ...entries(["spec", "template", "metadata", "annotations"], "pod annotation", ["a", "b"], text),
  ...entries(
    [...POD, "volumes"],
    "volume",
    [{ name: "data" }],
    oneOf({ emptyDir: {} }, { configMap: { name: "files" } }, { secret: { secretName: "config" } }),
  ),
  replicas: { place: ["spec", "replicas"], values: oneOf(0, 1), isRequired: true },
  image: { place: [...CONTAINER, "image"], values: oneOf("app:1", "app:2"), isRequired: true },
  args: { place: [...CONTAINER, "args"], values: fc.array(text, { minLength: 1, maxLength: 2 }) },
  probe: {
    place: [...CONTAINER, "readinessProbe"],
    values: oneOf(
      { httpGet: { path: "/up", port: 80 } },
      { tcpSocket: { port: 80 } },
      { exec: { command: ["true"] } },
    ),
  },
};

function workload(name: string): object {
  const labels = { app: name };
  return { spec: { selector: { matchLabels: labels }, template: { metadata: { labels } } } };
}

const rolling = (maxSurge: unknown, maxUnavailable: unknown) => ({
  type: "RollingUpdate",
  rollingUpdate: { maxSurge, maxUnavailable },
});

const port = (name: string, first: number): Field => ({
  place: ["spec", "ports", { name }],
  values: fc.record({ port: oneOf(first, first + 1), targetPort: oneOf(8080, "web") }),
});

const GENERATED: Child = { kind: Secret, fields: METADATA, isGenerated: true };

/** Each is declared while a ConfigMap of its name exists. The other children are declared in the owner's spec. */
export const TENANTS = ["tenant-a", "tenant-b"];

/** By the child's name. */
export const CHILDREN: Readonly<Record<string, Child>> = {
  web: {
    kind: Deployment,
    base: workload,
    fields: {
      ...WORKLOAD,
      strategy: {
        place: ["spec", "strategy"],
        values: oneOf({ type: "Recreate" }, rolling(2, 1)),
        fallback: rolling("25%", "25%"),
      },
    },
  },
  db: {
    kind: StatefulSet,
    base: workload,
    fields: {
      ...WORKLOAD,
      strategy: {
        place: ["spec", "updateStrategy"],
        values: oneOf({ type: "OnDelete" }, { type: "RollingUpdate", rollingUpdate: { partition: 1 } }),
        fallback: { type: "RollingUpdate", rollingUpdate: { partition: 0 } },
      },
    },
  },
  front: {
    kind: Service,
    fields: {
      ...METADATA,
      "port http": { ...port("http", 80), isRequired: true },
      "port admin": port("admin", 90),
      selector: { place: ["spec", "selector"], values: oneOf({ app: "web" }, { app: "db", tier: "one" }) },
      type: { place: ["spec", "type"], values: oneOf("ClusterIP", "NodePort"), fallback: "ClusterIP" },
      affinity: { place: ["spec", "sessionAffinity"], values: oneOf("None", "ClientIP"), fallback: "None" },
    },
  },
  config: { kind: Secret, fields: { ...METADATA, ...entries(["data"], "key", ["a", "b.txt", "0"], secret) } },
  gadget: {
    kind: Gadget,
    fields: {
      ...METADATA,
      ...entries(["spec", "params"], "param", ["a/b~c", '<"&>'], text),
      ...entries(["spec", "limits"], "limit", ["low", "high"], oneOf(0, 1)),
      ...entries(["spec", "rules"], "rule", [{ name: "a" }, { name: "<b>" }], fc.record({ text })),
      size: { place: ["spec", "size"], values: oneOf(0, 1), isRequired: true },
      note: { place: ["spec", "note"], values: text },
      tags: { place: ["spec", "tags"], values: fc.array(text, { maxLength: 2 }) },
    },
  },
  password: GENERATED,
  ...Object.fromEntries(TENANTS.map((name) => [name, GENERATED])),
};

/** The kinds of all children. */
export const KINDS = [...new Set(Object.values(CHILDREN).map(({ kind }) => kind))];

/** One field of a child. */
export const fieldOf = (child: string, field: string): Field => CHILDREN[child]!.fields[field]!;

/** A child with these values. The map or the list that the field `emptied` belongs in is there even if empty. */
export function bodyOf(child: string, values: Values, emptied?: string): BodyOf<Kind> {
  let body: BodyOf<Kind> = {
    metadata: { name: child, labels: { app: child } },
    ...CHILDREN[child]!.base?.(child),
  };
  if (emptied !== undefined) {
    const { place } = fieldOf(child, emptied);
    const parent = place.slice(0, -1);
    body = withValue(body, parent, readAt(body, parent) ?? (typeof place.at(-1) === "string" ? {} : []));
  }
  for (const [field, value] of Object.entries(values))
    body = withValue(body, fieldOf(child, field).place, value);
  return body;
}
