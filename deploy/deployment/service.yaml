# Generated from deploy/chart. Do not edit it; see "The chart and the workflows" in docs/testing.md.
apiVersion: v1
kind: Service
metadata:
  name: cloudreap
  labels:
    app.kubernetes.io/name: cloudreap
spec:
  # Each replica reports only its own work, so every pod has to be scraped.
  clusterIP: None
  selector:
    app.kubernetes.io/name: cloudreap
    app.kubernetes.io/component: daemon
  ports:
    - { name: http, port: 9464, targetPort: http }
