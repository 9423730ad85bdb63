{{/* A role and its binding. It takes root, name and rules, and a namespace unless the role is cluster-wide. */}}
{{- define "cloudreap.role" -}}
{{- $kind := empty .namespace | ternary "ClusterRole" "Role" -}}
{{- range $object := list $kind (print $kind "Binding") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $object }}
metadata:
  name: {{ quote $.name }}
  {{- with $.namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "cloudreap.labels" $.root | nindent 4 }}
{{- if eq $object $kind }}
rules:
  {{- $.rules | nindent 2 }}
{{- else }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ quote $.name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "cloudreap.serviceAccountName" $.root | quote }}
    namespace: {{ quote $.root.Release.Namespace }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "cloudreap.rules.lease" -}}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, update]
{{- end -}}

{{- define "cloudreap.rules.state" -}}
# The state and the Lease of each target. Their names follow the targets and projects, so the rules cannot list them.
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, create, update]
{{ include "cloudreap.rules.lease" . }}
{{- end -}}

{{- define "cloudreap.rules.clusterUid" -}}
# The uid of this namespace tells this cluster from any other.
- apiGroups: [""]
  resources: [namespaces]
  resourceNames: [kube-system]
  verbs: [get]
{{- end -}}

{{- define "cloudreap.rules.hive" -}}
- apiGroups: [hive.openshift.io]
  resources: [clusterdeployments, clusterprovisions, clusterdeprovisions]
  verbs: [list]
{{ include "cloudreap.rules.clusterUid" . }}
{{- if .Values.rbac.readHiveSecrets }}
- apiGroups: [""]
  resources: [secrets]
  verbs: [get]
{{- end }}
{{- end -}}

{{- define "cloudreap.rules.clusterApi" -}}
- apiGroups: [cluster.x-k8s.io]
  resources: [clusters, machines, machinepools]
  verbs: [list]
{{ include "cloudreap.rules.clusterUid" . }}
{{- end -}}

{{- define "cloudreap.rules.controller" -}}
- apiGroups: [cluster.x-k8s.io]
  resources: [clusters]
  verbs: [get, list, watch]
- apiGroups: [cluster.x-k8s.io]
  resources: [machines, machinepools]
  verbs: [list]
# A hosted control plane outlives the Machines, so the controller checks that its object is gone.
- apiGroups: [controlplane.cluster.x-k8s.io]
  resources: ["*"]
  verbs: [get]
# The controller patches its finalizer and its record onto these.
- apiGroups: [infrastructure.cluster.x-k8s.io]
  resources: [openstackclusters, azureclusters, vsphereclusters]
  verbs: [get, list, watch, patch]
- apiGroups: [infrastructure.cluster.x-k8s.io]
  resources: [openstackclusteridentities, vsphereclusteridentities]
  verbs: [get]
- apiGroups: [infrastructure.cluster.x-k8s.io]
  resources: [azureclusteridentities]
  verbs: [get, patch]
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get, list, watch]
# It reads each cluster's cloud login and kubeconfig, and puts a finalizer on a login that would be deleted too early.
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, patch]
- apiGroups: [""]
  resources: [events]
  verbs: [create]
{{- end -}}
