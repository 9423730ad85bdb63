// What the simulator stores. Field names are those of the APIs, so most rows are sent as they are.

export type Metadata = Record<string, string>;

export interface Row {
  id: string;
  name: string;
  description: string;
  project_id: string;
  /** The time in UTC, to the second and without a zone. Each service adds its own suffix. */
  created_at: string;
  updated_at: string;
}

export interface Tagged extends Row {
  tags: string[];
}

export interface NeutronRow extends Tagged {
  revision_number: number;
}

export interface Network extends NeutronRow {
  shared: boolean;
  'router:external': boolean;
  dns_domain?: string;
}

export interface Subnet extends NeutronRow {
  network_id: string;
  cidr: string;
  ip_version: number;
  gateway_ip: string;
  enable_dhcp: boolean;
  dns_publish_fixed_ip?: boolean;
  subnetpool_id: string | null;
}

export interface SubnetPool extends NeutronRow {
  prefixes: string[];
}

export interface FixedIp {
  subnet_id: string;
  ip_address: string;
}

export interface DnsNamed {
  dns_name?: string;
  dns_domain?: string;
}

export interface Port extends NeutronRow, DnsNamed {
  network_id: string;
  device_id: string;
  device_owner: string;
  fixed_ips: FixedIp[];
  security_groups: string[];
  allowed_address_pairs: { ip_address: string }[];
  admin_state_up: boolean;
  status: string;
  'binding:host_id': string;
}

export interface Subport {
  port_id: string;
  segmentation_type: string;
  segmentation_id: number;
}

export interface Trunk extends NeutronRow {
  port_id: string;
  sub_ports: Subport[];
  admin_state_up: boolean;
}

export interface Route {
  destination: string;
  nexthop: string;
}

export interface Router extends NeutronRow {
  external_gateway_info: { network_id: string; external_fixed_ips: FixedIp[]; enable_snat: boolean } | null;
  routes: Route[];
}

export interface FloatingIp extends NeutronRow, DnsNamed {
  floating_network_id: string;
  floating_ip_address: string;
  port_id: string | null;
  fixed_ip_address: string | null;
  router_id: string | null;
}

export interface PortForwarding extends Row {
  floatingip_id: string;
  internal_port_id: string;
  internal_ip_address: string;
  internal_port: number;
  external_port: number;
  protocol: string;
}

export type SecurityGroup = NeutronRow;

export interface SecurityGroupRule extends NeutronRow {
  security_group_id: string;
  remote_group_id: string | null;
  remote_ip_prefix: string | null;
  direction: string;
  ethertype: string;
  protocol: string | null;
  port_range_min: number | null;
  port_range_max: number | null;
}

export interface Server extends Tagged {
  status: string;
  task_state: string | null;
  metadata: Metadata;
  locked_by: 'owner' | 'admin' | null;
  locked_reason: string | null;
  image_id: string;
  key_name: string | null;
  zone: string;
  group_id: string | null;
  /** The ports that Nova created, and therefore deletes with the server. */
  made_ports: string[];
  volumes: { id: string; delete_on_termination: boolean; device: string }[];
  cell_down: boolean;
}

export interface ServerGroup extends Row {
  policy: string;
}

export interface LoadBalancer extends Tagged {
  provisioning_status: string;
  vip_port_id: string;
  vip_subnet_id: string;
  vip_network_id: string;
  vip_address: string;
  provider: 'amphora' | 'ovn';
  amphora_id: string;
}

export interface Listener extends Tagged {
  loadbalancer_id: string;
  protocol: string;
  protocol_port: number;
  default_pool_id: string | null;
  default_tls_container_ref: string | null;
  sni_container_refs: string[];
}

export interface Pool extends Tagged {
  loadbalancer_id: string;
  protocol: string;
  lb_algorithm: string;
  healthmonitor_id: string | null;
  tls_container_ref: string | null;
}

export interface Member extends Tagged {
  pool_id: string;
  address: string;
  protocol_port: number;
  subnet_id: string | null;
  /** What a health monitor has found. */
  operating_status?: 'ONLINE' | 'ERROR';
}

export interface Stored extends Row {
  status: string;
  size: number;
  metadata: Metadata;
}

export interface Volume extends Stored {
  bootable: boolean;
  snapshot_id: string | null;
  source_volid: string | null;
  /** The image that it was made from, with the properties that it had. */
  image: Metadata | null;
  server_id: string | null;
  attachment_id: string | null;
  group_id?: string;
}

export interface VolumeGroup extends Row {
  status: string;
}

export interface VolumeTransfer extends Row {
  volume_id: string;
}

export interface Snapshot extends Stored {
  volume_id: string;
}

export interface Backup extends Snapshot {
  /** The backup that an incremental one builds on. */
  parent_id: string | null;
  /** The snapshot that it was made from, whose time is that of its data. */
  snapshot: Pick<Snapshot, 'id' | 'created_at'> | null;
  /** What a restore brings back. */
  saved: Pick<Volume, 'name' | 'description' | 'metadata'>;
}

/** Shares a Neutron resource with one project. */
export interface RbacPolicy extends NeutronRow {
  object_type: string;
  object_id: string;
  action: string;
  target_tenant: string;
}

export interface Image extends Tagged {
  status: string;
  visibility: string;
  protected: boolean;
  os_hidden: boolean;
  /** The ids of the projects that it is shared with. */
  members: string[];
  properties: Metadata;
}

export interface Share extends Stored {
  /** Whether the Manila share is in the recycle bin. */
  is_soft_deleted?: boolean;
  share_network_id?: string;
  accessRules?: { access_type: string; access_to: string }[];
  snapshot_id: string | null;
}

export interface ShareSnapshot extends Stored {
  share_id: string;
}

/** Its id is `<project id>/<name>`. */
export interface Container extends Row {
  /** Keys are in lower case. */
  metadata: Metadata;
  objects: Set<string>;
}

export interface Secret extends Row {
  secret_type: string;
  payload: string;
  /** Keys are in lower case. */
  metadata: Metadata;
  creator_id: string;
  /** False if its ACL keeps the project's other users out. */
  project_access: boolean;
}

export interface SecretContainer extends Row {
  secret_refs: { name?: string; secret_ref: string }[];
}

export interface ShareNetworkSubnet {
  id: string;
  neutron_net_id: string;
  neutron_subnet_id: string;
}

export interface ShareNetwork extends Row {
  share_network_subnets: ShareNetworkSubnet[];
}

export interface VpnService extends NeutronRow {
  router_id: string;
  subnet_id: string | null;
}

export interface VpnConnection extends NeutronRow {
  vpnservice_id: string;
  local_ep_group_id: string | null;
  peer_ep_group_id: string | null;
}

export interface VpnEndpointGroup extends NeutronRow {
  type: string;
  endpoints: string[];
}

export interface Zone extends Row {
  status: string;
}

export interface RecordSet extends Row {
  zone_id: string;
  type: string;
  records: string[];
}

export interface StackPart {
  name: string;
  type: string;
  physicalId: string;
  /** Whether Heat leaves the resource when it deletes the stack. */
  stays: boolean;
  isDeleted?: boolean;
}

export interface Stack extends Tagged {
  status: string;
  status_reason: string;
  parent: string | null;
  template: object;
  /** In the order of their creation. */
  parts: StackPart[];
}

/** Its id is `<user id>/<name>`, and it has no project. */
export interface KeyPair extends Row {
  user_id: string;
}

export interface ApplicationCredential extends Row {
  user_id: string;
  secret: string;
  unrestricted: boolean;
  expires_at: string | null;
}

/** What a request may say about a new resource. */
export type Input<T, Required extends keyof T = never> = Partial<T> & Pick<T, Required>;
