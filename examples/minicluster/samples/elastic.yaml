# Try: kubectl scale minicluster elastic --replicas 4
apiVersion: hpc.example.com/v1
kind: MiniCluster
metadata:
  name: elastic
spec:
  size: 2
  minSize: 2
  maxSize: 4
  podAnnotations:
    # On the local control plane, a Job's Pod succeeds at once unless it asks to stay.
    testing.trimtab/phase: Running
  containers:
    - name: flux
      image: example.com/flux:1
      runsManager: true
    - name: metrics
      image: example.com/metrics:1
