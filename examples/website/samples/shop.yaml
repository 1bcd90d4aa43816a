apiVersion: example.com/v1
kind: Website
metadata:
  name: shop
spec:
  html: <h1>The shop</h1>
  # The site waits, with the reason SecretMissing, until you run
  # kubectl create secret tls shop-tls --cert=FILE --key=FILE
  tlsSecret: shop-tls
