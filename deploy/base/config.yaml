# Replace this in an overlay; docs/how-to/kubernetes.md shows how. As it stands it selects no real cluster.
targets:
  - name: ci
    provider: openstack
    cloud: ci
    sweep: { select: ["change-me-*"], ttl: 8h, minAge: 1h, grace: 30m }
state:
  kubernetes: {}
schedule: "*/15 * * * *"
daemon:
  drain: 100s
