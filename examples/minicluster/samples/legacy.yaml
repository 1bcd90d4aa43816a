apiVersion: hpc.example.com/v1alpha1
kind: MiniCluster
metadata:
  name: legacy
spec:
  nodes:
    count: 2
    max: 3
  containers:
    - name: flux
      image: example.com/flux:1
