# This one waits, with the reason SecretMissing, until you create its Secret:
#   kubectl create secret tls shop-tls --cert=FILE --key=FILE
apiVersion: example.com/v1
kind: Website
metadata:
  name: shop
spec:
  html: <h1>The shop</h1>
  tlsSecret: shop-tls
