{{- if ne .Values.mode "cronjob" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- /* A selector cannot be changed, so the two modes need Deployments with different names. */}}
  name: {{ include "cloudreap.fullname" . }}{{ if eq .Values.mode "controller" }}-controller{{ end }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cloudreap.labels" . | nindent 4 }}
spec:
  # The replicas use Leases to decide which of them works.
  replicas: {{ int (get .Values .Values.mode).replicas }}
  selector:
    matchLabels:
      {{- include "cloudreap.selectorLabels" . | nindent 6 }}
  template:
    {{- include "cloudreap.pod" . | nindent 4 }}
{{- end }}
