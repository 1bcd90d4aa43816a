apiVersion: example.com/v1
kind: DnsRecord
metadata:
  name: shop
spec:
  name: shop.example.com
  type: A
  value: 192.0.2.10
  ttl: 60
  credentialsSecret: dns-credentials
  pollSeconds: 5
---
# It shares the Secret, which stays until both records are gone.
apiVersion: example.com/v1
kind: DnsRecord
metadata:
  name: www
spec:
  name: www.example.com
  type: CNAME
  value: shop.example.com
  credentialsSecret: dns-credentials
