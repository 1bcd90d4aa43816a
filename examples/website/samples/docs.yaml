# The server rejects this site's Service, whose name may hold no dots.
apiVersion: example.com/v1
kind: Website
metadata:
  name: docs.example.com
spec:
  html: <h1>The manual</h1>
