# It waits until the Secret "edge" has another cluster's kubeconfig.
apiVersion: example.com/v1
kind: Bundle
metadata:
  name: greetings
spec:
  kubeconfigSecret: edge
  yaml: |
    apiVersion: example.com/v1
    kind: Greeting
    metadata: { name: hello, namespace: default }
    spec: { text: Hello }
    ---
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: { name: greetings.example.com }
    spec:
      group: example.com
      scope: Namespaced
      names: { kind: Greeting, plural: greetings }
      versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: object
                  properties:
                    text: { type: string }
