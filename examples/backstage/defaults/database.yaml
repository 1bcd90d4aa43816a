# The operator adds the password, once.
apiVersion: v1
kind: Secret
metadata:
  name: ${name}-backstage-db
---
# Not a volumeClaimTemplate, which could never change. A claim of its own can grow.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: ${name}-backstage-db
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 1Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: ${name}-backstage-db-headless
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: backstage-db
    app.kubernetes.io/instance: ${name}
  ports:
    - { name: postgres, port: 5432 }
---
apiVersion: v1
kind: Service
metadata:
  name: ${name}-backstage-db
spec:
  selector:
    app.kubernetes.io/name: backstage-db
    app.kubernetes.io/instance: ${name}
  ports:
    - { name: postgres, port: 5432 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: ${name}-backstage-db
spec:
  replicas: 1
  serviceName: ${name}-backstage-db-headless
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: backstage-db
      app.kubernetes.io/instance: ${name}
  template:
    metadata:
      labels: *labels
    spec:
      automountServiceAccountToken: false
      containers:
        - name: postgres
          image: postgres:17-alpine
          env:
            - { name: POSTGRES_USER, value: backstage }
            - { name: PGDATA, value: /var/lib/postgresql/data/pgdata }
          envFrom:
            - secretRef:
                name: ${name}-backstage-db
          ports:
            - { name: postgres, containerPort: 5432 }
          readinessProbe:
            exec:
              command: [pg_isready, --host, 127.0.0.1]
          volumeMounts:
            - { name: data, mountPath: /var/lib/postgresql/data }
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: ${name}-backstage-db
---
# Merged onto the Deployment in portal.yaml.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}-backstage
spec:
  template:
    spec:
      containers:
        - name: backstage
          env:
            - { name: POSTGRES_HOST, value: "${name}-backstage-db" }
            - { name: POSTGRES_PORT, value: "5432" }
            - { name: POSTGRES_USER, value: backstage }
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: { name: "${name}-backstage-db", key: POSTGRES_PASSWORD }
