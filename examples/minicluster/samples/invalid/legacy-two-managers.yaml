# Refused: spec.containers[1].runsManager: only one container may run the workload manager
apiVersion: hpc.example.com/v1alpha1
kind: MiniCluster
metadata:
  name: legacy-two-managers
spec:
  nodes:
    count: 2
  containers:
    - name: flux
      image: example.com/flux:1
      runsManager: true
    - name: metrics
      image: example.com/metrics:1
      runsManager: true
