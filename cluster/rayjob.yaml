# A study on Kubernetes with KubeRay: see docs/cluster.md. Fill in the image that you built from
# cluster/Dockerfile, and a volume claim that all pods can write to (ReadWriteMany).
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: noisesweep
spec:
  entrypoint: noisesweep run /data/tickets/tickets.yaml --out /data/out/tickets
  shutdownAfterJobFinishes: true
  backoffLimit: 2  # if the head is lost, a new cluster goes on from the store
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions: {mode: token}
    enableInTreeAutoscaling: true
    autoscalerOptions:
      version: v2  # which can say whether it could start a GPU pod
      idleTimeoutSeconds: 300
    headGroupSpec:
      rayStartParams: {num-cpus: "0", object-store-memory: "536870912"}
      template:
        spec: &pod
          restartPolicy: Never
          securityContext: {fsGroup: 1000}
          volumes:
            - name: data
              persistentVolumeClaim: {claimName: FILL-IN-CLAIM}
          containers:
            - &container
              name: ray
              image: FILL-IN-IMAGE
              volumeMounts: [{name: data, mountPath: /data}]
              resources:
                limits: {cpu: 2, memory: 8Gi}
    workerGroupSpecs:
      - groupName: cpu
        minReplicas: 0
        maxReplicas: 16
        rayStartParams:
          object-store-memory: "536870912"
          resources: '"{\"cpu-node\": 1}"'  # work that needs no GPU asks for this
        template:
          spec:
            <<: *pod
            containers:
              - <<: *container
                resources:
                  limits: {cpu: 8, memory: 32Gi}
      - groupName: gpu
        minReplicas: 0
        maxReplicas: 4  # 0 if your cluster has no GPU
        rayStartParams: {object-store-memory: "536870912"}
        template:
          spec:
            <<: *pod
            containers:
              - <<: *container
                resources:
                  limits: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 1}
