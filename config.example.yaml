# yaml-language-server: $schema=schemas/config.schema.json
#
# Preview a sweep:   cloudreap sweep --config config.example.yaml --dry-run
# Preview a destroy: cloudreap destroy --config config.example.yaml --select 'ci-*' --older-than 8h --dry-run
#                    cloudreap destroy --config config.example.yaml --tag stack=review-41 --dry-run
#
# docs/reference/config.md describes every key. "cloudreap init" writes a shorter config from your current login.
# Paths are relative to this file. Never write a secret here: name the variable or file that holds it.
# A line that starts with "##" is an explanation. A line with one "#" below is a setting that you can uncomment.

targets:
  - name: ci
    provider: openstack
    ## The name of a cloud in clouds.yaml. Each of the provider's flags is also a key here, in camel case.
    cloud: ci
    ## Cover every project and region that the login can reach. Each has its own state, and they share the limits.
    # allProjects: true
    # allRegions: true
    ## Skip some services, or limit the requests per second. The rate is one number, or one for each service.
    # skip: [object-store]
    # rate: { network: 20, compute: 10 }

    ## This block allows a sweep to delete clusters without asking. A target without it is never swept.
    sweep:
      ## A sweep deletes only clusters whose id matches one of these patterns.
      select: ["ci-*"]
      ## A cluster is due for deletion at this age, even if it is running. It is also due once its cloudreap-expires
      ## tag has passed.
      ttl: 8h
      ## A cluster that has no servers left is due at this age.
      minAge: 1h
      ## The time between the deletion notice and the teardown.
      grace: 30m
      ## The longest time by which "cloudreap extend" may postpone a deletion.
      # maxExtension: 7d
      ## Make a Cluster API cluster due after minAge if it has no Cluster object. This needs a clusterApi source under live.
      # dueIfUnknown: true
      ## Make a cluster due after minAge if Hive does not know it. This needs a hive source under live.
      # dueIfUnknownToHive: true
      ## Also delete resources that running clusters no longer refer to. Without kubeconfigs, this finds only the
      ## ports, disks and other parts of deleted machines.
      # prune:
      #   select: ["ci-*", "prod-*"]
      #   olderThan: 24h
      #   kubeconfigs: [secrets/prod.kubeconfig]
      ## Also delete old resources that belong to no cluster, whoever created them. Data is kept unless data is true.
      # purge:
      #   projects: [ci]
      #   olderThan: 2d

  ## A target without a sweep block still works with audit, explain and destroy.
  # - name: azure-dev
  #   provider: azure
  #   azureAuthFile: secrets/osServicePrincipal.json
  #   allSubscriptions: true
  # - name: lab
  #   provider: vsphere
  #   vcenter: vcenter.example.com
  #   vcenterUser: reaper@vsphere.local
  #   vcenterPasswordEnv: LAB_PASSWORD

## Your own ownership tags. With this setting, a resource that has the tag ci-job=e2e-41 belongs to the cluster e2e-41.
# marks: [ci-job]

## No command deletes what a keep rule matches. All the keys of a rule must match.
keep:
  - cluster: "ci-perf-*"
  # - id: 3f1c9a2e-7b64-4d0a-9c55-0e8d2b6a41f7
  # - { kind: volume, name: "golden-*" }
  # - tag: owner=finance

## A sweep that would exceed a limit destroys nothing in that target, and exits with 3. These are the defaults.
limits:
  clusters: 10
  resources: 5000

## Lists of the clusters in use, which are never due. If a list cannot be read, a sweep destroys nothing.
# live:
#   - file: live-clusters.txt
#   - url: https://ci.example.com/live-clusters
#     token: { env: CI_TOKEN }
#   - hive: { kubeconfig: secrets/hub.kubeconfig }
#   - clusterApi: { kubeconfig: secrets/management.kubeconfig }

## Sweeps store their state in $XDG_STATE_HOME/cloudreap by default. In a pod, write "kubernetes: {}" instead of dir.
# state:
#   dir: /var/lib/cloudreap
#   journal: /var/log/cloudreap/journal.jsonl

## Webhooks for notices. The grace period starts only after the deletion notice (the "marked" event) is delivered.
# notify:
#   - type: slack
#     url: { env: SLACK_WEBHOOK_URL }
#   - url: { file: secrets/pager-url }
#     events: [blocked, failing]

## Notices show the value of these tags, and link to this page.
# owners:
#   tags: [owner]
#   helpUrl: https://wiki.example.com/cloudreap/owner

## With a price list, audits, plans, notices and metrics show monthly costs.
# prices: { currency: EXAMPLE, core: 10, memoryGb: 1, diskGb: 0.1 }

## When "cloudreap daemon" sweeps, and where it serves its page. Notices link to daemon.url.
schedule:
  cron: "*/15 * * * *"
  timezone: UTC
# daemon: { host: 127.0.0.1, port: 9464, drain: 25s, url: "https://cloudreap.example.com/" }
