# A valid CRD with a little of everything, for mutations to break.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kettles.lint.example.com
  labels: { team: tea }
  annotations: { example.com/note: hot }
spec:
  group: lint.example.com
  scope: Namespaced
  names:
    {
      kind: Kettle,
      plural: kettles,
      singular: kettle,
      listKind: KettleList,
      shortNames: [kt],
      categories: [all],
    }
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig:
        service: { namespace: tea, name: convert, path: /convert, port: 8443 }
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale:
          {
            specReplicasPath: .spec.size,
            statusReplicasPath: .status.size,
            labelSelectorPath: .status.selector,
          }
      additionalPrinterColumns:
        - { name: Size, type: integer, format: int32, jsonPath: .spec.size, priority: 1 }
      selectableFields:
        - jsonPath: .spec.colour
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata:
              type: object
              properties:
                name: { type: string, maxLength: 30 }
            spec:
              type: object
              x-kubernetes-validations:
                - { rule: "true", message: Always, reason: FieldValueInvalid, fieldPath: .size }
              properties:
                size: { type: integer, minimum: 1, maximum: 9, default: 2 }
                colour: { type: string, enum: [red, blue], default: red }
                owner:
                  type: string
                  pattern: ^[a-z]+$
                  maxLength: 20
                  x-kubernetes-validations:
                    - { rule: self == oldSelf, messageExpression: "'It is fixed'" }
                port:
                  x-kubernetes-int-or-string: true
                  anyOf: [{ type: integer }, { type: string }]
                tags:
                  type: array
                  maxItems: 5
                  x-kubernetes-list-type: set
                  items: { type: string, maxLength: 9 }
                  default: [a, b]
                spouts:
                  type: array
                  maxItems: 5
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name, side]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: { type: string, maxLength: 9 }
                      side: { type: string, default: left }
                limits:
                  type: object
                  maxProperties: 5
                  additionalProperties: { type: integer }
                  default: { cups: 4 }
                template:
                  type: object
                  x-kubernetes-embedded-resource: true
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    kind: { type: string }
                    metadata:
                      type: object
                      properties:
                        name: { type: string }
                        labels: { type: object, additionalProperties: { type: string } }
            status:
              type: object
              properties:
                size: { type: integer }
                selector: { type: string }
    - name: v1alpha1
      served: true
      storage: false
      deprecated: true
      deprecationWarning: Use v1.
      schema:
        openAPIV3Schema:
          type: object
          oneOf:
            - required: [name]
            - properties: { size: { minimum: 1 } }
          properties:
            name: { type: string }
            size: { type: integer }
