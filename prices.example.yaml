# An example price list for --prices, or for `prices` in the config. Every rate is for one month.
# These numbers are made up, and are no cloud's prices. Replace them with your own.
currency: EXAMPLE # such as EUR or USD

core: 10
memoryGb: 1
diskGb: 0.1
floatingIp: 1
loadBalancer: 10

# A whole machine, by its OpenStack flavor or Azure size. It replaces `core` and `memoryGb`.
flavors:
  example.gpu: 1000
  Standard_Example_v1: 100

# One GB, by volume type, share type or Azure disk SKU, or else by kind. It replaces `diskGb`.
diskTypes:
  example-ssd: 0.2
  snapshot: 0.05
  backup: 0.01
  container: 0.01

# One resource, by kind. A kind that has no size and is not listed here is reported as having no price.
kinds:
  # OpenStack
  router: 1
  network: 0
  subnet: 0
  subnet-pool: 0
  port: 0
  trunk: 0
  security-group: 0
  server-group: 0
  # Azure
  nat-gateway: 10
  resource-group: 0
  virtual-network: 0
  network-interface: 0
  network-security-group: 0
  route-table: 0
  availability-set: 0
  managed-identity: 0
  role-assignment: 0
  # vSphere
  folder: 0
  tag: 0
  tag-category: 0
  storage-policy: 0
