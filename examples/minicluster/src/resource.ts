import { defineConversion, defineResource, k8s, z } from "trimtab";

const count = z.int().min(1).max(1000);

const container = z.object({
  name: z
    .string()
    .max(63)
    .regex(/^[a-z]([-a-z0-9]*[a-z0-9])?$/),
  image: z.string().min(1),
  command: z.array(z.string()).optional(),
  runsManager: z
    .boolean()
    .optional()
    .describe("Whether it runs the workload manager. A sole container does by default."),
});

const containers = z.array(container).min(1).max(16).check(k8s.keyedBy("name"));

const status = z.object({
  size: z.int().min(0).describe("How many nodes are ready."),
  selector: z.string().describe("Selects the nodes' Pods."),
});

const scale = (specReplicasPath: `.spec.${string}`) =>
  ({
    specReplicasPath,
    statusReplicasPath: ".status.size",
    labelSelectorPath: ".status.selector",
  }) as const;

// As CEL, and not in the webhook, because the API server applies it to `kubectl scale` too.
const bounds = (min: string, size: string, max: string) => [
  k8s.rule(`!has(self.${min}) || self.${min} <= self.${size}`, {
    fieldPath: `.${size}`,
    message: `must be at least ${min}`,
  }),
  k8s.rule(`!has(self.${max}) || self.${size} <= self.${max}`, {
    fieldPath: `.${size}`,
    message: `must be at most ${max}`,
  }),
];

/** Pods that find each other by name, and run one workload manager between them. */
export const MiniCluster = defineResource({
  group: "hpc.example.com",
  version: "v1",
  kind: "MiniCluster",
  spec: z
    .object({
      size: count.describe("How many nodes to run."),
      minSize: count
        .optional()
        .describe("How many nodes must be up for work to begin. By default more than half of size."),
      maxSize: count.optional().describe("How far it can grow without a restart. By default size."),
      containers: containers.describe("What runs on each node."),
      podAnnotations: z.record(z.string(), z.string()).optional(),
    })
    .check(...bounds("minSize", "size", "maxSize")),
  status,
  scale: scale(".spec.size"),
  columns: [
    { name: "Size", jsonPath: ".spec.size" },
    { name: "Up", jsonPath: ".status.size" },
  ],
  otherVersions: {
    v1alpha1: {
      deprecated: true,
      spec: z.object({
        nodes: z
          .object({ count, min: count.optional(), max: count.optional() })
          .check(...bounds("min", "count", "max")),
        containers,
      }),
      status,
      scale: scale(".spec.nodes.count"),
    },
  },
});

/** v1alpha1 has no place for `podAnnotations`, which Trimtab carries through it in an annotation. */
export const conversion = defineConversion(MiniCluster, {
  v1alpha1: {
    toHub: ({ spec: { nodes, containers } }) => ({
      spec: { size: nodes.count, minSize: nodes.min, maxSize: nodes.max, containers },
    }),
    fromHub: ({ spec: { size, minSize, maxSize, containers } }) => ({
      spec: { nodes: { count: size, min: minSize, max: maxSize }, containers },
    }),
  },
});
