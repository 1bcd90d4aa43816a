# Refused: spec.containers[1].runsManager: only one container may run the workload manager, and flux already does
apiVersion: hpc.example.com/v1
kind: MiniCluster
metadata:
  name: two-managers
spec:
  size: 2
  containers:
    - name: flux
      image: example.com/flux:1
      runsManager: true
    - name: metrics
      image: example.com/metrics:1
      runsManager: true
