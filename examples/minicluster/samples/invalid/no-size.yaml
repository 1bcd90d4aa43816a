# Refused: spec.size: Required value
apiVersion: hpc.example.com/v1
kind: MiniCluster
metadata:
  name: no-size
spec:
  containers:
    - name: flux
      image: example.com/flux:1
