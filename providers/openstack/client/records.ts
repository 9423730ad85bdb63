// The fields that we read from OpenStack's replies. Almost any may be missing or null on some cloud.

type Text = string | null;
export type Metadata = Readonly<Record<string, unknown>>;

export interface BaseRecord {
  id: string;
  name?: Text;
  description?: Text;
  status?: Text;
  tags?: string[] | null;
  metadata?: Metadata | null;
  created_at?: Text;
  updated_at?: Text;
  project_id?: Text;
  tenant_id?: Text;
  revision_number?: number;
}

export interface Server extends BaseRecord {
  created?: string;
  updated?: string;
  key_name?: Text;
  locked?: boolean;
  locked_reason?: Text;
  /** This is empty if the server boots from a volume. */
  image?: { id?: string } | '' | null;
  flavor?: { vcpus?: number; ram?: number; original_name?: string };
  fault?: { message?: string };
  'OS-EXT-STS:task_state'?: Text;
  'os-extended-volumes:volumes_attached'?: { id: string; delete_on_termination?: boolean }[];
}

export interface ServerGroup extends BaseRecord {
  members?: string[];
}

/** With its DNS integration, Neutron publishes a record `<dns_name>.<dns_domain>` for a port or a floating IP. */
export interface DnsNamed {
  dns_name?: Text;
  dns_domain?: Text;
}

export interface Network extends BaseRecord, Pick<DnsNamed, 'dns_domain'> {
  subnets?: string[];
  shared?: boolean;
  'router:external'?: boolean;
}

export interface Subnet extends BaseRecord {
  network_id: string;
  cidr?: string;
  gateway_ip?: Text;
  subnetpool_id?: Text;
}

export interface SubnetPool extends BaseRecord {
  shared?: boolean;
}

export interface Route {
  destination: string;
  nexthop: string;
}

export interface Router extends BaseRecord {
  routes?: Route[];
  external_gateway_info?: { network_id?: string } | null;
}

export interface Port extends BaseRecord, DnsNamed {
  network_id: string;
  device_id?: Text;
  device_owner?: Text;
  fixed_ips?: { subnet_id: string; ip_address: string }[];
  security_groups?: string[] | null;
  allowed_address_pairs?: { ip_address: string }[] | null;
  trunk_details?: { trunk_id?: string; sub_ports?: { port_id: string }[] } | null;
}

export interface Trunk extends BaseRecord {
  port_id: string;
  admin_state_up?: boolean;
  sub_ports?: { port_id: string }[];
}

export interface FloatingIp extends BaseRecord, DnsNamed {
  floating_ip_address?: string;
  fixed_ip_address?: Text;
  port_id?: Text;
  router_id?: Text;
}

export interface PortForwarding extends BaseRecord {
  /** cloudreap adds this field, because the reply does not name the floating IP. */
  floatingIpId: string;
  internal_port_id: string;
  internal_ip_address?: string;
  external_port?: number | null;
  external_port_range?: Text;
  protocol?: string;
}

export interface SecurityGroupRule extends BaseRecord {
  security_group_id: string;
  remote_group_id?: Text;
}

export interface SecurityGroup extends BaseRecord {
  security_group_rules?: SecurityGroupRule[];
}

export interface LoadBalancer extends BaseRecord {
  provisioning_status?: string;
  vip_address?: Text;
  vip_port_id?: Text;
  vip_subnet_id?: Text;
  vip_network_id?: Text;
  provider?: Text;
  pools?: { id: string }[];
}

export interface Member extends BaseRecord {
  /** cloudreap adds this field, because the reply names neither the pool nor the load balancer. */
  loadBalancerId: string;
  address?: string;
  operating_status?: string;
  subnet_id?: Text;
}

export interface Listener extends BaseRecord {
  provisioning_status?: string;
  loadbalancers?: { id: string }[];
  default_pool_id?: Text;
}

export interface Stored extends BaseRecord {
  size?: number;
  /** Only volumes have these two fields. */
  group_id?: Text;
  consistencygroup_id?: Text;
  /** Only Manila shares have these two fields. */
  share_group_id?: Text;
  has_replicas?: boolean;
}

export interface Volume extends Stored {
  bootable?: string;
  encrypted?: boolean;
  volume_type?: Text;
  snapshot_id?: Text;
  attachments?: { server_id?: Text; device?: Text }[];
  volume_image_metadata?: { image_id?: string } | null;
}

export interface Attachment extends BaseRecord {
  volume_id?: string;
  instance?: Text;
}

export interface Snapshot extends Stored {
  volume_id: string;
}

export interface Backup extends Snapshot {
  /** The Swift container that holds its data, if Cinder stores backups there. */
  container?: Text;
  is_incremental?: boolean;
  has_dependent_backups?: boolean;
  snapshot_id?: Text;
  /** The time of the backup's data. For a backup of a snapshot, this is the snapshot's time. */
  data_timestamp?: Text;
}

export interface Image extends BaseRecord {
  owner?: Text;
  protected?: boolean;
  visibility?: Text;
  /** Nova sets these three properties on the snapshot of a server. The mapping is JSON. */
  image_type?: Text;
  instance_uuid?: Text;
  block_device_mapping?: Text;
  kernel_id?: Text;
  ramdisk_id?: Text;
  /** In bytes. */
  size?: number | null;
}

export interface Container extends BaseRecord {
  /** Keys are in lower case. */
  metadata: Record<string, string>;
  /** The entries of its read and write ACLs, separated by commas. */
  acl?: string;
  objectCount?: number;
  bytes?: number;
}

export interface Share extends Stored {
  share_network_id?: Text;
  share_type_name?: Text;
  snapshot_id?: Text;
  is_public?: boolean;
  /** cloudreap adds this field from the project's resource locks. */
  lockId?: string;
}

export interface ShareSnapshot extends Stored {
  share_id: string;
}

export interface Secret extends BaseRecord {
  secret_type?: Text;
  created?: Text;
  updated?: Text;
  /** cloudreap sets this if the secret is listed, but its ACL denies this login. */
  isPrivate?: boolean;
}

export interface SecretContainer extends BaseRecord {
  secret_refs?: { secret_ref?: Text }[] | null;
}

/** A listener or pool that refers to secrets. */
export interface SecretUser extends Listener {
  /** cloudreap collects these ids from all of the record's secret references. */
  secretIds: string[];
}

export interface RecordSet extends BaseRecord {
  name: string;
  zone_id: string;
  zone_name?: Text;
  type: string;
  records?: string[] | null;
}

export interface ApplicationCredential extends BaseRecord {
  expires_at?: Text;
  /** cloudreap sets this on the credential with which it has logged in. */
  isInUse?: boolean;
  /** cloudreap sets this if its own login may not delete the credential. */
  isOutOfReach?: boolean;
}

/** The record type of each listing. A listing's name is also the scope that is reported when it fails. */
export interface Records {
  server: Server;
  'server-group': ServerGroup;
  'availability-zone': BaseRecord;
  network: Network;
  subnet: Subnet;
  'subnet-pool': SubnetPool;
  router: Router;
  port: Port;
  trunk: Trunk;
  'floating-ip': FloatingIp;
  'port-forwarding': PortForwarding;
  'security-group': SecurityGroup;
  'load-balancer': LoadBalancer;
  listener: Listener;
  member: Member;
  volume: Volume;
  attachment: Attachment;
  snapshot: Snapshot;
  backup: Backup;
  image: Image;
  container: Container;
  share: Share;
  'share-snapshot': ShareSnapshot;
  secret: Secret;
  'secret-container': SecretContainer;
  'secret-user': SecretUser;
  /** A zone that is shared can have other projects' records, which this project's listing lacks. */
  'dns-zone': BaseRecord & { shared?: boolean };
  'dns-record': RecordSet;
  'application-credential': ApplicationCredential;
  'key-pair': BaseRecord;
}

export type Scope = keyof Records;

export function readProjectId(record: BaseRecord): string | undefined {
  return record.project_id ?? record.tenant_id ?? undefined;
}
