# Runs `drover lifecycle serve` in the Kubernetes cluster whose nodes it drains.
#
# No image is published: build one with the Dockerfile beside this file, and push it to a registry
# of yours. Set that image, the region, the queue and the role, which needs iam-policy.json. Then:
#   kubectl apply -f FILE

apiVersion: v1
kind: Namespace
metadata:
  name: drover
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: drover-lifecycle
  namespace: drover
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::123456789012:role/drover-lifecycle
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: drover-lifecycle
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, patch, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, delete]  # Only a forced drain deletes.
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: drover-lifecycle
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: drover-lifecycle
subjects:
  - kind: ServiceAccount
    name: drover-lifecycle
    namespace: drover
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: drover-lifecycle
  namespace: default
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: drover-lifecycle
  namespace: default
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: drover-lifecycle
subjects:
  - kind: ServiceAccount
    name: drover-lifecycle
    namespace: drover
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: drover-lifecycle
  namespace: drover
spec:
  replicas: 1
  selector:
    matchLabels:
      app: drover-lifecycle
  template:
    metadata:
      labels:
        app: drover-lifecycle
    spec:
      serviceAccountName: drover-lifecycle
      priorityClassName: system-cluster-critical  # No heartbeat goes out while it waits for room.
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        runAsGroup: 65534
        fsGroup: 65534
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: handler
          image: registry.example/drover:0.1.0
          command: [drover, lifecycle, serve]
          args:
            - --region=eu-west-1
            - --queue-name=hooks
            - --data-dir=/var/lib/drover
            - --metrics-address=0.0.0.0:8080
          ports:
            - name: metrics
              containerPort: 8080
          livenessProbe:
            httpGet:
              path: /healthz
              port: metrics
            timeoutSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /var/lib/drover
      volumes:
        # It outlives a crash. A pod on another node finds the hooks again in the nodes' annotations
        # and through Auto Scaling.
        - name: data
          emptyDir: {}
