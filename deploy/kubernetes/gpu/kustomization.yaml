# As ../cpu, with one NVIDIA card for each replica, and the cores to feed it. It needs NVIDIA's device plugin.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../cpu
patches:
  - patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: gpursa-server
      spec:
        # A new replica may have to take the card of an old one.
        strategy:
          rollingUpdate: { maxUnavailable: 1, maxSurge: 0 }
        template:
          spec:
            tolerations:
              - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
            containers:
              - name: server
                resources:
                  requests: { cpu: "16", memory: 8Gi }
                  limits: { cpu: "16", memory: 8Gi, nvidia.com/gpu: "1" }
