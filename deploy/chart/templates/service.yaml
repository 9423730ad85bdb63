{{- if ne .Values.mode "cronjob" }}
apiVersion: v1
kind: Service
metadata:
  {{- include "cloudreap.metadata" . | nindent 2 }}
spec:
  # Each replica reports only its own work, so every pod has to be scraped.
  clusterIP: None
  selector:
    {{- include "cloudreap.selectorLabels" . | nindent 4 }}
  ports:
    - { name: http, port: 9464, targetPort: http }
{{- end }}
