{{- if eq .Values.mode "cronjob" }}
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "cloudreap.metadata" . | nindent 2 }}
spec:
  schedule: {{ quote .Values.cronjob.schedule }}
  timeZone: {{ quote .Values.cronjob.timeZone }}
  {{- /* Left out unless set, so that an upgrade does not resume a CronJob that somebody paused with kubectl. */}}
  {{- if .Values.cronjob.suspend }}
  suspend: true
  {{- end }}
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 600
  jobTemplate:
    spec:
      # The next pass is the retry.
      backoffLimit: 0
      # Keep this above twice the sweep's timeout: once for the scan, and once for the teardowns.
      activeDeadlineSeconds: {{ int .Values.cronjob.activeDeadlineSeconds }}
      template:
        {{- include "cloudreap.pod" . | nindent 8 }}
{{- end }}
