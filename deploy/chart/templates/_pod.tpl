{{/* The pod template of every mode. */}}
{{- define "cloudreap.pod" -}}
{{- $mode := .Values.mode -}}
{{- $isSweep := ne $mode "controller" -}}
{{- $hasConfig := include "cloudreap.configText" . -}}
metadata:
  labels:
    {{- include "cloudreap.selectorLabels" . | nindent 4 }}
    {{- with .Values.podLabels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- with .Values.podAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  serviceAccountName: {{ include "cloudreap.serviceAccountName" . | quote }}
  enableServiceLinks: false
  {{- if eq $mode "cronjob" }}
  restartPolicy: Never
  {{- else if eq $mode "daemon" }}
  # Keep this above daemon.drain in the config.
  terminationGracePeriodSeconds: {{ int .Values.daemon.terminationGracePeriodSeconds }}
  {{- end }}
  {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
  {{- with get $.Values $key }}
  {{- dict $key . | toYaml | nindent 2 }}
  {{- end }}
  {{- end }}
  {{- with .Values.podSecurityContext }}
  securityContext:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  containers:
    - name: cloudreap
      image: {{ include "cloudreap.image" . | quote }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      args:
        {{- include "cloudreap.args" . | trim | nindent 8 }}
      {{- if or $isSweep .Values.extraEnv }}
      env:
        {{- if $isSweep }}
        - { name: OS_CLIENT_CONFIG_FILE, value: /etc/cloudreap/credentials/clouds.yaml }
        {{- end }}
        {{- with .Values.extraEnv }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- end }}
      {{- if $isSweep }}
      envFrom:
        - secretRef: { name: {{ quote .Values.secrets.env }}, optional: true }
      {{- end }}
      {{- if ne $mode "cronjob" }}
      ports:
        - { name: http, containerPort: 9464 }
      livenessProbe:
        httpGet: { path: /healthz, port: http }
        periodSeconds: 20
        timeoutSeconds: 10
        failureThreshold: 6
      readinessProbe:
        httpGet: { path: /readyz, port: http }
        timeoutSeconds: 10
      {{- end }}
      {{- if .Values.resources }}
      resources:
        {{- toYaml .Values.resources | nindent 8 }}
      {{- else if $isSweep }}
      # Node limits its heap to half of the memory limit. A scan of 100,000 resources takes about 1 GB, and a
      # sweep scans its targets at the same time. See "Memory" in docs/sweeps.md.
      resources:
        requests: { cpu: 100m, memory: 1Gi }
        limits: { memory: 4Gi }
      {{- else }}
      resources:
        requests: { cpu: 50m, memory: 256Mi }
        limits: { memory: 512Mi }
      {{- end }}
      {{- with .Values.securityContext }}
      securityContext:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- if or $hasConfig .Values.extraVolumeMounts }}
      volumeMounts:
        {{- if $hasConfig }}
        - { name: config, mountPath: /etc/cloudreap/config, readOnly: true }
        {{- end }}
        {{- if $isSweep }}
        - { name: credentials, mountPath: /etc/cloudreap/credentials, readOnly: true }
        {{- end }}
        {{- with .Values.extraVolumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- end }}
  {{- if or $hasConfig .Values.extraVolumes }}
  volumes:
    {{- if $hasConfig }}
    - name: config
      configMap: { name: {{ include "cloudreap.configMapName" . }} }
    {{- end }}
    {{- if $isSweep }}
    - name: credentials
      secret: { secretName: {{ quote .Values.secrets.files }}, optional: true }
    {{- end }}
    {{- with .Values.extraVolumes }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- end }}
{{- end -}}

{{- define "cloudreap.image" -}}
{{- with .Values.image -}}
{{- .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end -}}
{{- end -}}
{{- end -}}

{{- define "cloudreap.args" -}}
{{- if eq .Values.mode "controller" }}
- controller
{{- with .Values.controller }}
{{- range .namespaces }}
- --namespace={{ . }}
{{- end }}
{{- with .watchFilter }}
- --watch-filter={{ . }}
{{- end }}
{{- with .capvNamespace }}
- --capv-namespace={{ . }}
{{- end }}
{{- if .keepRules }}
- --keep-rules=/etc/cloudreap/config/config.yaml
{{- end }}
{{- end }}
{{- else }}
- {{ eq .Values.mode "cronjob" | ternary "sweep" "daemon" }}
- --config
- /etc/cloudreap/config/config.yaml
{{- end }}
{{- if ne .Values.mode "cronjob" }}
- --listen
- "0.0.0.0:9464"
{{- end }}
{{- range .Values.extraArgs }}
- {{ toJson . }}
{{- end }}
{{- end -}}
