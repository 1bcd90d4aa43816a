# The webhook fills in minSize, maxSize and runsManager.
apiVersion: hpc.example.com/v1
kind: MiniCluster
metadata:
  name: hello
spec:
  size: 4
  containers:
    - name: flux
      image: example.com/flux:1
