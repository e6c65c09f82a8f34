apiVersion: apps/v1
kind: Deployment
metadata:
  name: gpursa-server
spec:
  selector:
    matchLabels: { app: gpursa-server }
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  template:
    metadata:
      labels: { app: gpursa-server }
    spec:
      automountServiceAccountToken: false
      # Finishing the accepted requests can take 55 seconds.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 1654
        fsGroup: 1654
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: gpursa-server }
      containers:
        - name: server
          image: gpursa-server
          ports:
            - { name: https, containerPort: 8200 }
          # With tls.client_ca these two must be tcpSocket, since a probe has no certificate.
          startupProbe:
            httpGet: { path: /v1/sys/health, port: https, scheme: HTTPS }
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /v1/sys/health, port: https, scheme: HTTPS }
            periodSeconds: 2
            failureThreshold: 2
          livenessProbe:
            tcpSocket: { port: https }
          # The runtime starts a thread for each core of the limit.
          resources:
            requests: { cpu: "4", memory: 2Gi }
            limits: { cpu: "4", memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            # Not with subPath, under which a changed secret never arrives.
            - { name: configuration, mountPath: /etc/gpursa, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: configuration
          secret: { secretName: gpursa-server, defaultMode: 0440 }
        - name: tmp
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: gpursa-server
spec:
  selector: { app: gpursa-server }
  ports:
    - { name: https, port: 8200, targetPort: https }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gpursa-server
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: gpursa-server }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: gpursa-server
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: gpursa-server }
  minReplicas: 2
  maxReplicas: 16
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 60 }
