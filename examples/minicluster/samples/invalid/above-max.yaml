# Refused: spec.size: must be at most maxSize
apiVersion: hpc.example.com/v1
kind: MiniCluster
metadata:
  name: above-max
spec:
  size: 5
  maxSize: 4
  containers:
    - name: flux
      image: example.com/flux:1
