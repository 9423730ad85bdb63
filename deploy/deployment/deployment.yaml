# Generated from deploy/chart. Do not edit it; see "The chart and the workflows" in docs/testing.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cloudreap
spec:
  # The replicas use Leases to decide which of them works.
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: cloudreap
      app.kubernetes.io/component: daemon
  template:
    metadata:
      labels:
        app.kubernetes.io/name: cloudreap
        app.kubernetes.io/component: daemon
    spec:
      serviceAccountName: cloudreap
      enableServiceLinks: false
      # Keep this above daemon.drain in the config.
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: cloudreap
          image: cloudreap
          imagePullPolicy: IfNotPresent
          args:
            - daemon
            - --config
            - /etc/cloudreap/config/config.yaml
            - --listen
            - "0.0.0.0:9464"
          env:
            - { name: OS_CLIENT_CONFIG_FILE, value: /etc/cloudreap/credentials/clouds.yaml }
          envFrom:
            - secretRef: { name: cloudreap-env, optional: true }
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
          # Node limits its heap to half of the memory limit. A scan of 100,000 resources takes about 1 GB, and a
          # sweep scans its targets at the same time. See "Memory" in docs/sweeps.md.
          resources:
            requests: { cpu: 100m, memory: 1Gi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - { name: config, mountPath: /etc/cloudreap/config, readOnly: true }
            - { name: credentials, mountPath: /etc/cloudreap/credentials, readOnly: true }
      volumes:
        - name: config
          configMap: { name: cloudreap-config }
        - name: credentials
          secret: { secretName: cloudreap-credentials, optional: true }
