import { createSecret } from './barbican.ts';
import { reserve } from './cinder/attachments.ts';
import * as backups from './cinder/backups.ts';
import * as cinder from './cinder/volumes.ts';
import type { Cloud } from './cloud.ts';
import { createZone } from './designate.ts';
import { createImage } from './glance.ts';
import { createStack, type StackInput } from './heat/stacks.ts';
import { createShare, createShareSnapshot } from './manila.ts';
import type * as M from './model.ts';
import { createFloatingIp, createPortForwarding } from './neutron/floating-ips.ts';
import { createNetwork, createSubnet, createSubnetPool } from './neutron/networks.ts';
import type { PortInput } from './neutron/port-rows.ts';
import { createPort } from './neutron/ports.ts';
import { addInterface, createRouter, type RouterInput, updateRouter } from './neutron/routers.ts';
import { createRule, createSecurityGroup } from './neutron/security-groups.ts';
import { createTrunk } from './neutron/trunks.ts';
import { attachVolume, createServer, createServerGroup, requireFreeVolume, type ServerInput } from './nova/servers.ts';
import * as octavia from './octavia/balancers.ts';
import { type ContainerInput, putContainer } from './swift.ts';

interface Ref {
  id: string;
}

/** What the cloud's operator has set up. */
export interface Fixtures {
  publicNetwork: string;
  image: string;
}

/**
 * Makes resources in one project at once, with no HTTP, under the rules that the API applies. Fields have the API's
 * names, and tags may be given at creation. What is returned is the simulator's own row, which stays up to date.
 */
export class Seed {
  readonly #cloud: Cloud;
  readonly #fixtures: Fixtures;
  readonly #project: string;
  readonly #ageMs: number;

  constructor(cloud: Cloud, fixtures: Fixtures, project: string, ageMs: number) {
    this.#cloud = cloud;
    this.#fixtures = fixtures;
    this.#project = project;
    this.#ageMs = ageMs;
  }

  #make<In, T>(create: (cloud: Cloud, project: string, input: In) => T, input: NoInfer<In>): T {
    return this.#now((cloud) => create(cloud, this.#project, input));
  }

  #now<T>(work: (cloud: Cloud) => T): T {
    return this.#cloud.instantly(this.#ageMs, () => work(this.#cloud));
  }

  network(input: M.Input<M.Network> = {}): M.Network {
    return this.#make(createNetwork, input);
  }

  subnet(network: Ref, input: M.Input<M.Subnet> = {}): M.Subnet {
    return this.#make(createSubnet, { ...input, network_id: network.id });
  }

  subnetPool(input: M.Input<M.SubnetPool> = {}): M.SubnetPool {
    return this.#make(createSubnetPool, input);
  }

  /** The router has a gateway on the public network, unless the input says otherwise. */
  router(input: RouterInput = {}): M.Router {
    return this.#make(createRouter, { external_gateway_info: { network_id: this.#fixtures.publicNetwork }, ...input });
  }

  routerInterface(router: M.Router, subnet: Ref): M.Port {
    return this.#now((cloud) => addInterface(cloud, router, { subnet_id: subnet.id }));
  }

  routes(router: M.Router, routes: M.Route[]): M.Router {
    return this.#now((cloud) => updateRouter(cloud, router, { routes }));
  }

  securityGroup(input: M.Input<M.SecurityGroup> = {}): M.SecurityGroup {
    return this.#make(createSecurityGroup, input);
  }

  securityGroupRule(group: Ref, input: M.Input<M.SecurityGroupRule> = {}): M.SecurityGroupRule {
    return this.#make(createRule, { ...input, security_group_id: group.id });
  }

  port(network: Ref, input: Partial<PortInput> = {}): M.Port {
    return this.#make(createPort, { ...input, network_id: network.id });
  }

  /** Create a trunk before its server, because Open vSwitch refuses a parent port that is bound. */
  trunk(parent: Ref, input: M.Input<M.Trunk> = {}, subports: readonly Ref[] = []): M.Trunk {
    const members = subports.map(({ id }, index) => ({
      port_id: id,
      segmentation_type: 'vlan',
      segmentation_id: index + 1,
    }));
    return this.#make(createTrunk, { sub_ports: members, ...input, port_id: parent.id });
  }

  /** A `port_id` needs a router between that port's subnet and the public network. */
  floatingIp(input: M.Input<M.FloatingIp> = {}): M.FloatingIp {
    return this.#make(createFloatingIp, { floating_network_id: this.#fixtures.publicNetwork, ...input });
  }

  portForwarding(address: Ref, port: Ref, input: M.Input<M.PortForwarding> = {}): M.PortForwarding {
    return this.#now((cloud) =>
      createPortForwarding(cloud, { ...input, floatingip_id: address.id, internal_port_id: port.id }),
    );
  }

  serverGroup(input: M.Input<M.ServerGroup>): M.ServerGroup {
    return this.#make(createServerGroup, input);
  }

  /** A `rootVolume` is deleted on termination. */
  server({
    ports = [],
    rootVolume,
    locked,
    ...input
  }: ServerInput & { ports?: readonly Ref[]; rootVolume?: Ref; locked?: boolean }): M.Server {
    const server = this.#make(createServer, {
      imageRef: this.#fixtures.image,
      networks: ports.map(({ id }) => ({ port: id })),
      block_device_mapping_v2: rootVolume && [{ uuid: rootVolume.id, boot_index: 0, delete_on_termination: true }],
      ...input,
    });
    if (locked) server.locked_by = 'owner';
    return server;
  }

  volume(input: cinder.VolumeInput = {}): M.Volume {
    return this.#make(cinder.createVolume, input);
  }

  attach(volume: Ref, server: M.Server, { deleteOnTermination = false } = {}): void {
    this.#now((cloud) => attachVolume(cloud, server, requireFreeVolume(cloud, volume.id), deleteOnTermination));
  }

  /** The server need not exist. */
  reserve(volume: M.Volume, server: Ref): void {
    this.#now((cloud) => reserve(cloud, volume, server.id));
  }

  snapshot(volume: Ref, input: M.Input<M.Snapshot> = {}): M.Snapshot {
    return this.#make(cinder.createSnapshot, { ...input, volume_id: volume.id, force: true });
  }

  backup(volume: Ref, input: Partial<backups.BackupInput> = {}): M.Backup {
    return this.#make(backups.createBackup, { ...input, volume_id: volume.id, force: true });
  }

  restore(backup: M.Backup, volume: M.Volume): M.Volume {
    return this.#now((cloud) => backups.restoreBackup(cloud, backup, volume));
  }

  image(input: M.Input<M.Image>): M.Image {
    return this.#make(createImage, input);
  }

  container(input: ContainerInput): M.Container {
    return this.#make(putContainer, input);
  }

  share(input: M.Input<M.Share> = {}): M.Share {
    return this.#make(createShare, input);
  }

  shareSnapshot(share: Ref, input: M.Input<M.ShareSnapshot> = {}): M.ShareSnapshot {
    return this.#make(createShareSnapshot, { ...input, share_id: share.id });
  }

  secret(input: M.Input<M.Secret> = {}): M.Secret {
    return this.#make(createSecret, input);
  }

  stack(input: StackInput): M.Stack {
    return this.#make(createStack, input);
  }

  zone(name: string): M.Zone {
    return this.#make(createZone, { name });
  }

  loadBalancer(subnet: Ref, input: Partial<octavia.BalancerInput> = {}): M.LoadBalancer {
    return this.#make(octavia.createLoadBalancer, { ...input, vip_subnet_id: subnet.id });
  }

  listener(balancer: Ref, input: M.Input<M.Listener> = {}): M.Listener {
    return this.#now((cloud) => octavia.createListener(cloud, { ...input, loadbalancer_id: balancer.id }));
  }

  pool(listener: Ref, input: M.Input<M.Pool> = {}): M.Pool {
    return this.#now((cloud) => octavia.createPool(cloud, { ...input, listener_id: listener.id }));
  }

  /** Adds a health monitor. OVN then creates a port on the members' subnet, from which it checks them. */
  monitor(pool: Ref): void {
    this.#now((cloud) => octavia.createMonitor(cloud, pool.id));
  }

  /** An id that no resource has. */
  unusedId(): string {
    return this.#cloud.uuid();
  }

  /** A member on another network than the VIP's gets an amphora port there. */
  member(pool: Ref, { subnet_id, ip_address: address }: M.FixedIp): M.Member {
    return this.#now((cloud) => octavia.createMember(cloud, { pool_id: pool.id, subnet_id, address }));
  }
}
