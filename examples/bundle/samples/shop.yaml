apiVersion: example.com/v1
kind: Bundle
metadata:
  name: shop
spec:
  wait: true
  manifests:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: { name: shop }
      spec:
        selector:
          matchLabels: { app: shop }
        template:
          metadata:
            labels: { app: shop }
          spec:
            containers:
              - { name: web, image: "nginx:1.27" }
    - apiVersion: v1
      kind: Service
      metadata: { name: shop }
      spec:
        selector: { app: shop }
        ports: [{ port: 80 }]
