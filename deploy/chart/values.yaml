# What to run:
#   cronjob     one pass of a sweep on each run of a CronJob
#   daemon      sweeps in a Deployment, with metrics and a status page
#   controller  cleans up after each Cluster API cluster when it is deleted
mode: cronjob

image:
  # Your build of the Dockerfile, such as registry.example.com/cloudreap.
  repository: cloudreap
  # The default is the chart's appVersion.
  tag: ""
  # If set, such as sha256:..., it is used instead of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The text of cloudreap's config file, which the modes cronjob and daemon require. Pass --set-file config=config.yaml,
# or write "config: |" and indent the file below it. It is text because Helm would turn an id such as 012345 into
# another number, and a keep rule would then protect nothing.
config: ""

# For the modes cronjob and daemon. Both Secrets are yours to create, and either may be absent. The controller gets
# neither, because it uses each cluster's own login.
secrets:
  # Each key becomes a file in /etc/cloudreap/credentials, such as clouds.yaml.
  files: cloudreap-credentials
  # Each key becomes an environment variable.
  env: cloudreap-env

cronjob:
  schedule: "*/15 * * * *"
  timeZone: Etc/UTC
  suspend: false
  # Keep this above twice the sweep's timeout: once for the scan, and once for the teardowns.
  activeDeadlineSeconds: 4000

daemon:
  # The replicas divide the targets among themselves. With one target, the second is a standby.
  replicas: 2
  # Keep this above daemon.drain in the config.
  terminationGracePeriodSeconds: 120

controller:
  # One replica works, and the others are standbys.
  replicas: 2
  # Follow only the clusters in these namespaces. The default is all of them.
  namespaces: []
  # Follow only the clusters whose label cluster.x-k8s.io/watch-filter has this value.
  watchFilter: ""
  # The namespace of Cluster API's vSphere provider, if it is not capv-system.
  capvNamespace: ""
  # The text of a config file whose keep rules the controller obeys. Pass --set-file controller.keepRules=keep.yaml.
  keepRules: ""

serviceAccount:
  create: true
  # The default is the name of the other objects. It is required if create is false.
  name: ""
  annotations: {}

rbac:
  # Grant what the mode needs, and what the config's live sources need in this cluster.
  create: true
  # Allow reading every Secret in the cluster, which prune.hiveKubeconfigs needs if this cluster is the Hive hub.
  readHiveSecrets: false

# These two need the Prometheus Operator, and the mode daemon or controller.
serviceMonitor:
  enabled: false
  interval: 1m
  # The labels by which your Prometheus selects ServiceMonitors.
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

# By default, a sweep requests 1Gi of memory with a limit of 4Gi, and the controller 256Mi with a limit of 512Mi.
resources: {}

podSecurityContext:
  runAsNonRoot: true
  seccompProfile: { type: RuntimeDefault }
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }

# More flags for the command, such as ["--log-level=debug"].
extraArgs: []
# More variables, such as HTTPS_PROXY or NODE_EXTRA_CA_CERTS, as in a container's env.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

# The name of the objects. The default is the release's name, with "-cloudreap" added unless it has that word.
fullnameOverride: ""
