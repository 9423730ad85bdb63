{{/* The name of a CronJob can have at most 52 characters. */}}
{{- define "cloudreap.fullname" -}}
{{- $default := ternary .Release.Name (printf "%s-cloudreap" .Release.Name) (contains "cloudreap" .Release.Name) -}}
{{- .Values.fullnameOverride | default $default | replace "." "-" | trunc 52 | trimSuffix "-" -}}
{{- end -}}

{{/* Objects without a namespace have it in their name, so that releases in two namespaces do not collide. */}}
{{- define "cloudreap.clusterWideName" -}}
{{- $name := include "cloudreap.fullname" . -}}
{{- ternary $name (printf "%s-%s" .Release.Namespace $name) (eq .Release.Namespace "cloudreap") -}}
{{- end -}}

{{- define "cloudreap.serviceAccountName" -}}
{{- .Values.serviceAccount.name | default (include "cloudreap.fullname" .) -}}
{{- end -}}

{{- define "cloudreap.labels" -}}
app.kubernetes.io/name: cloudreap
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" | trunc 63 | trimSuffix "-" }}
{{- end -}}

{{- define "cloudreap.selectorLabels" -}}
app.kubernetes.io/name: cloudreap
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/component: {{ eq .Values.mode "cronjob" | ternary "sweep" .Values.mode }}
{{- end -}}

{{/* The metadata that most objects share. */}}
{{- define "cloudreap.metadata" -}}
name: {{ include "cloudreap.fullname" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "cloudreap.labels" . | nindent 2 }}
{{- end -}}

{{/* The text that is mounted as config.yaml, which is empty for a controller without keep rules. */}}
{{- define "cloudreap.configText" -}}
{{- eq .Values.mode "controller" | ternary .Values.controller.keepRules .Values.config | default "" -}}
{{- end -}}

{{/* The ConfigMap is immutable, so each text needs its own name. The new name also restarts the pods. */}}
{{- define "cloudreap.configMapName" -}}
{{- include "cloudreap.fullname" . }}-config-{{ include "cloudreap.configText" . | sha256sum | trunc 10 -}}
{{- end -}}
