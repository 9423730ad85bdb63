# Generated from deploy/chart. Do not edit it; see "The chart and the workflows" in docs/testing.md.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cloudreap-hive
rules:
  - apiGroups: [hive.openshift.io]
    resources: [clusterdeployments, clusterprovisions, clusterdeprovisions]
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
  name: cloudreap-hive
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cloudreap-hive
subjects:
  - kind: ServiceAccount
    name: cloudreap
