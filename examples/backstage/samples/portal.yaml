apiVersion: v1
kind: ConfigMap
metadata:
  name: portal-config
data:
  app-config.yaml: |
    app:
      title: Developer portal
    backend:
      auth:
        externalAccess:
          - type: static
            options:
              token: ${API_TOKEN}
              subject: automation
---
apiVersion: v1
kind: Secret
metadata:
  name: portal-tokens
stringData:
  API_TOKEN: replace-this-sample-token
---
# The administrator's layer. Each key is merged onto the operator's defaults, in the order of their names.
apiVersion: v1
kind: ConfigMap
metadata:
  name: portal-overrides
data:
  overrides.yaml: |
    kind: Deployment
    metadata:
      name: ${name}-backstage
    spec:
      template:
        spec:
          containers:
            - name: backstage
              env:
                - name: LOG_LEVEL
                  value: debug
              resources:
                requests:
                  cpu: null
    ---
    kind: StatefulSet
    metadata:
      name: ${name}-backstage-db
      labels:
        example.com/backup: nightly
    ---
    kind: ServiceMonitor
    metadata:
      name: ${name}-backstage
      labels:
        release: prometheus
---
apiVersion: example.com/v1
kind: Backstage
metadata:
  name: portal
spec:
  image: example.com/developer-portal:1.0
  replicas: 2
  appConfig:
    configMaps: [portal-config]
    secrets: [portal-tokens]
  database:
    local: true
    storage: 2Gi
  overrides: portal-overrides
