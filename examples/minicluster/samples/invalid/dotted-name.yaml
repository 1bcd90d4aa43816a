# Refused: metadata.name: must begin with a letter, hold no dot
apiVersion: hpc.example.com/v1
kind: MiniCluster
metadata:
  name: my.cluster
spec:
  size: 2
  containers:
    - name: flux
      image: example.com/flux:1
