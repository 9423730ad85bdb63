# Generated from deploy/chart. Do not edit it; see "The chart and the workflows" in docs/testing.md.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: cloudreap
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: cloudreap
rules:
  # The state and the Lease of each target. Their names follow the targets and projects, so the rules cannot list them.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, create, update]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: cloudreap
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: cloudreap
subjects:
  - kind: ServiceAccount
    name: cloudreap
