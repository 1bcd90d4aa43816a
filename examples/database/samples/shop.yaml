apiVersion: example.com/v1
kind: Database
metadata:
  name: shop
spec:
  version: "17.5"
  servers: 3
  storageGi: 10
  resources:
    requests: { cpu: 250m, memory: 512Mi }
  backup:
    periodSeconds: 86400
    keep: 7
  # With cert-manager, name an Issuer of this namespace to turn on TLS.
  # issuer: shop-ca
