name: cloudreap
description: Audit a cloud for what clusters have left behind, or destroy a cluster and verify that it is gone.
branding: { icon: trash-2, color: green }

inputs:
  command:
    description: Either audit or destroy. A destroy does not ask for confirmation.
    required: true
  cluster-id:
    description: The id of the cluster to destroy, or of the only cluster to report on.
  dir:
    description: For a destroy, the openshift-install folder that has the cluster's metadata.json.
  provider:
    description: One of openstack, azure and vsphere. By default, the environment decides.
  cloud:
    description: For OpenStack, the entry of clouds.yaml.
  config:
    description: The path of a config file.
  target:
    description: The target to use, if the config has several.
  timeout:
    description: Stop after this long, such as 20m. Keep it below the job's own time limit.
  format:
    description: The format of the result, which is text, json, csv, markdown or html.
  out:
    description: Write the result to this file instead of the log.
  summary:
    description: Write the result to the job's summary page instead of the log.
    default: "false"
  dry-run:
    description: For a destroy, print the plan and change nothing.
    default: "false"
  keep-data:
    description: For a destroy, keep data volumes, snapshots, shares and containers.
    default: "false"
  fail-if-not-found:
    description: For a destroy, fail if nothing matches.
    default: "false"
  fail-on-leaks:
    description: For an audit, fail if it finds leaks.
    default: "false"
  args:
    description: More flags, one on each line, as --flag or --flag=value. No shell reads them, so do not quote them.

outputs:
  exit-code:
    description: cloudreap's exit code. The step fails unless it is 0.

runs:
  using: node24
  main: scripts/github-action.mjs
