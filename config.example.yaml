# yaml-language-server: $schema=schemas/config.schema.json
#
# Try it with: cloudreap sweep --config config.example.yaml --dry-run
# By hand:     cloudreap destroy --config config.example.yaml --select 'ci-*' --older-than 8h --dry-run
#              cloudreap destroy --config config.example.yaml --tag stack=review-41 --dry-run
# docs/config.md is the reference. Paths are relative to this file, and no secret is written here.
# A line that starts with "##" explains; one with a single "#" below this point is a setting to uncomment.

targets:
  - name: ci
    provider: openstack
    ## An entry of clouds.yaml. A target takes its provider's flags as keys, in camel case.
    cloud: ci
    ## Every project and region that the login reaches, each swept with its own state. The limits count for them all.
    # allProjects: true
    # allRegions: true
    ## Services to leave unread, and requests a second: one number, or one for each service.
    # skip: [object-store]
    # rate: { network: 20, compute: 10 }

    ## Only a target with this block is swept. It is the consent to delete.
    sweep:
      ## Only these clusters can be swept.
      select: ["ci-*"]
      ## Due when older than this,
      ttl: 8h
      ## or when older than this with no server left, or when past its cloudreap-expires tag.
      minAge: 1h
      ## The wait between the notice and the teardown.
      grace: 30m
      ## Also due after minAge if Hive does not know it. Needs a hive source under live.
      # dueIfUnknownToHive: true
      ## Also remove what running clusters no longer refer to. Without kubeconfigs, only the parts of machines.
      # prune:
      #   select: ["ci-*", "prod-*"]
      #   olderThan: 24h
      #   kubeconfigs: [secrets/prod.kubeconfig]

  ## With no sweep block, a target serves audit, explain and destroy.
  # - name: azure-dev
  #   provider: azure
  #   azureAuthFile: secrets/osServicePrincipal.json
  #   allSubscriptions: true
  # - name: lab
  #   provider: vsphere
  #   vcenter: vcenter.example.com
  #   vcenterUser: reaper@vsphere.local
  #   vcenterPasswordEnv: LAB_PASSWORD

## Your own tag keys whose value is a cluster id. What bears ci-job=e2e-41 is then the cluster e2e-41.
# marks: [ci-job]

## What no command deletes. Every key of a rule must match.
keep:
  - cluster: "ci-perf-*"
  # - id: 3f1c9a2e-7b64-4d0a-9c55-0e8d2b6a41f7
  # - { kind: volume, name: "golden-*" }
  # - tag: owner=finance

## Over a limit, a pass destroys nothing in that target, and exits with 3. These are the defaults.
limits:
  clusters: 10
  resources: 5000

## Clusters in use, which are never due. If a source cannot be read, nothing is destroyed.
# live:
#   - file: live-clusters.txt
#   - url: https://ci.example.com/live-clusters
#     token: { env: CI_TOKEN }
#   - hive: { kubeconfig: secrets/hub.kubeconfig }

## By default, files under $XDG_STATE_HOME/cloudreap. In a pod, write "kubernetes: {}" in place of dir.
# state:
#   dir: /var/lib/cloudreap
#   journal: /var/log/cloudreap/journal.jsonl

## If the "marked" notice fails, the grace period does not start.
# notify:
#   - type: slack
#     url: { env: SLACK_WEBHOOK_URL }
#   - url: { file: secrets/pager-url }
#     events: [blocked, failing]

## Notices show the value of these tags, and link to this page.
# owners:
#   tags: [owner]
#   helpUrl: https://wiki.example.com/cloudreap/owner

## For "cloudreap daemon". Notices link to its url.
schedule:
  cron: "*/15 * * * *"
  timezone: UTC
# daemon: { host: 127.0.0.1, port: 9464, drain: 25s, url: "https://cloudreap.example.com/" }
