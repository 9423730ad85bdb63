# Generated from deploy/chart. Do not edit it; see "The chart and the workflows" in docs/testing.md.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: cloudreap
spec:
  schedule: "*/15 * * * *"
  timeZone: "Etc/UTC"
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 600
  jobTemplate:
    spec:
      # The next pass is the retry.
      backoffLimit: 0
      # Keep this above twice the sweep's timeout: once for the scan, and once for the teardowns.
      activeDeadlineSeconds: 4000
      template:
        metadata:
          labels:
            app.kubernetes.io/name: cloudreap
            app.kubernetes.io/component: sweep
        spec:
          serviceAccountName: cloudreap
          enableServiceLinks: false
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: cloudreap
              image: cloudreap
              imagePullPolicy: IfNotPresent
              args:
                - sweep
                - --config
                - /etc/cloudreap/config/config.yaml
              env:
                - { name: OS_CLIENT_CONFIG_FILE, value: /etc/cloudreap/credentials/clouds.yaml }
              envFrom:
                - secretRef: { name: cloudreap-env, optional: true }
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
