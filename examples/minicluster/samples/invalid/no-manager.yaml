# Refused: spec.containers: one container must run the workload manager
apiVersion: hpc.example.com/v1
kind: MiniCluster
metadata:
  name: no-manager
spec:
  size: 2
  containers:
    - name: flux
      image: example.com/flux:1
    - name: metrics
      image: example.com/metrics:1
