# Refused: spec.size: must be at least minSize
apiVersion: hpc.example.com/v1
kind: MiniCluster
metadata:
  name: below-min
spec:
  size: 2
  minSize: 3
  containers:
    - name: flux
      image: example.com/flux:1
