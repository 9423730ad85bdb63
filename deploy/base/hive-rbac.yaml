# For the hive live source, which has to see every namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cloudreap-hive
rules:
  - apiGroups: [hive.openshift.io]
    resources: [clusterdeployments, clusterprovisions, clusterdeprovisions]
    verbs: [list]
  # Its uid tells this hub from any other.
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
