{{- with include "cloudreap.configText" . }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "cloudreap.configMapName" $ }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "cloudreap.labels" $ | nindent 4 }}
# A sweep's service account may update ConfigMaps, and must not be able to change its own rules.
immutable: true
data:
  config.yaml: {{ quote . }}
{{- end }}
