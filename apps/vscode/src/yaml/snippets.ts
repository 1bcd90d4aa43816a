// VS Code would offer the snippets of a manifest everywhere in all YAML, so these are completions instead.

/** Lines in VS Code's snippet syntax. */
export interface Snippet {
  readonly prefix: string;
  readonly description: string;
  readonly body: readonly string[];
}

/** A whole CRD, for an empty document. */
export const CRD_SNIPPET: Snippet = {
  prefix: "crd",
  description: "A CRD with a spec and a status",
  body: [
    "apiVersion: apiextensions.k8s.io/v1",
    "kind: CustomResourceDefinition",
    "metadata:",
    "  name: ${3:widgets}.${1:example.com}",
    "spec:",
    "  group: ${1:example.com}",
    "  scope: ${4|Namespaced,Cluster|}",
    "  names:",
    "    kind: ${2:Widget}",
    "    plural: ${3:widgets}",
    "  versions:",
    "    - name: ${5:v1alpha1}",
    "      served: true",
    "      storage: true",
    "      subresources:",
    "        status: {}",
    "      schema:",
    "        openAPIV3Schema:",
    "          type: object",
    "          properties:",
    "            spec:",
    "              type: object",
    "              properties:",
    "                ${6:size}:",
    "                  type: ${7|integer,string,boolean|}$0",
    "            status:",
    "              type: object",
    "              properties:",
    "                observedGeneration:",
    "                  type: integer",
    "                  format: int64",
  ],
};

/** Parts of a CRD. */
export const SNIPPETS: readonly Snippet[] = [
  {
    prefix: "crd-field",
    description: "A field of a schema",
    body: [
      "${1:name}:",
      "  type: ${2|string,integer,boolean,number|}",
      "  description: ${3:What it is for.}",
    ],
  },
  {
    prefix: "crd-enum",
    description: "A field with a few values",
    body: ["${1:mode}:", "  type: string", "  enum: [${2:Fast}, ${3:Safe}]", "  default: ${2:Fast}"],
  },
  {
    prefix: "crd-list",
    description: "A list that server-side apply merges by key",
    body: [
      "${1:ports}:",
      "  type: array",
      "  maxItems: ${2:16}",
      "  x-kubernetes-list-type: map",
      "  x-kubernetes-list-map-keys: [${3:name}]",
      "  items:",
      "    type: object",
      "    required: [${3:name}]",
      "    properties:",
      "      ${3:name}:",
      "        type: string",
    ],
  },
  {
    prefix: "crd-rule",
    description: "A CEL rule",
    body: [
      "x-kubernetes-validations:",
      "  - rule: ${1:self.min <= self.max}",
      "    message: ${2:min must not be above max}",
    ],
  },
  {
    prefix: "crd-immutable",
    description: "A rule that keeps a field from changing",
    body: [
      "x-kubernetes-validations:",
      "  - rule: self == oldSelf",
      "    message: ${1:It cannot be changed}",
    ],
  },
  {
    prefix: "crd-column",
    description: "A column of kubectl get",
    body: ["- name: ${1:Size}", "  type: ${2|string,integer,boolean,date|}", "  jsonPath: ${3:.spec.size}"],
  },
];
