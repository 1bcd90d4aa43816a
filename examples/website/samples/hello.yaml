apiVersion: example.com/v1
kind: Website
metadata:
  name: hello
spec:
  html: <h1>Hello from Trimtab</h1>
  replicas: 2
