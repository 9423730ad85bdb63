{{- include "cloudreap.check" . }}
{{- if .Values.rbac.create }}
{{- $name := include "cloudreap.fullname" . }}
{{- $prefix := include "cloudreap.clusterWideName" . }}

{{- if eq .Values.mode "controller" }}
{{- include "cloudreap.role" (dict "root" . "name" $name "namespace" .Release.Namespace "rules" (include "cloudreap.rules.lease" .)) }}
{{- include "cloudreap.role" (dict "root" . "name" (print $prefix "-controller") "rules" (include "cloudreap.rules.controller" .)) }}

{{- else }}
{{- /* A login with a kubeconfig of its own does not use the service account, so it gets no rights here. */}}
{{- $config := include "cloudreap.configText" . | fromYaml }}
{{- $state := dig "state" "kubernetes" dict $config }}
{{- if not $state.kubeconfig }}
{{- $namespace := $state.namespace | default .Release.Namespace | toString }}
{{- $roleName := ternary $name $prefix (eq $namespace .Release.Namespace) }}
{{- include "cloudreap.role" (dict "root" . "name" $roleName "namespace" $namespace "rules" (include "cloudreap.rules.state" .)) }}
{{- end }}

{{- range $type := list "hive" "clusterApi" }}
{{- $isUsed := false }}
{{- range $config.live }}
{{- $login := get . $type }}
{{- $isUsed = or $isUsed (and (kindIs "map" $login) (not $login.kubeconfig)) }}
{{- end }}
{{- if $isUsed }}
{{- include "cloudreap.role" (dict "root" $ "name" (print $prefix "-" (kebabcase $type)) "rules" (include (print "cloudreap.rules." $type) $)) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
