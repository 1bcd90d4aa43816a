apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}-backstage
spec:
  replicas: 1
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: backstage
      app.kubernetes.io/instance: ${name}
  template:
    metadata:
      labels: *labels
    spec:
      automountServiceAccountToken: false
      containers:
        - name: backstage
          command: [node, packages/backend, --config, app-config.yaml, --config, app-config.production.yaml]
          ports:
            - { name: http, containerPort: 7007 }
            - { name: metrics, containerPort: 9464 }
          readinessProbe:
            httpGet: { path: /.backstage/health/v1/readiness, port: http }
          resources:
            requests: { cpu: 250m, memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
---
apiVersion: v1
kind: Service
metadata:
  name: ${name}-backstage
  labels: &labels
    app.kubernetes.io/name: backstage
    app.kubernetes.io/instance: ${name}
spec:
  selector: *labels
  ports:
    - { name: http, port: 80, targetPort: http }
    - { name: metrics, port: 9464, targetPort: metrics }
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: ${name}-backstage
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: backstage
      app.kubernetes.io/instance: ${name}
  endpoints:
    - port: metrics
