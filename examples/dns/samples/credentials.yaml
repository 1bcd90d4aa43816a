apiVersion: v1
kind: Secret
metadata:
  name: dns-credentials
stringData:
  token: sample-token
