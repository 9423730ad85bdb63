# Generated from deploy/chart. Do not edit it; see "The chart and the workflows" in docs/testing.md.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cloudreap-cluster-api
rules:
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, machines, machinepools]
    verbs: [list]
  # The uid of this namespace tells this cluster from any other.
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [kube-system]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: cloudreap-cluster-api
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cloudreap-cluster-api
subjects:
  - kind: ServiceAccount
    name: cloudreap
