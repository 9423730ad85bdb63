// Creates resources through the real APIs, and records what must become of each one.
import { type Item, type Kind, KINDS, list, show, withId } from './inventory.ts';
import type { Fate, Fates } from './judge.ts';
import { type Session, times, until } from './session.ts';

/** What the cloud's operator has set up. */
export interface Fixtures {
  publicNetwork: string;
  flavor: string;
  image: string;
  /** The payload of a TLS secret, in base64. */
  tlsBundle(): string;
}

export type Fields = Record<string, any>;

let subnets = 0;

/** A balancer's `listeners`, with one pool that has these ports as its members. */
export function listenersFor(ports: Item[]) {
  const members = ports.map(({ fixed_ips: [{ subnet_id, ip_address: address }] }) => ({
    subnet_id,
    address,
    protocol_port: 30_443,
  }));
  const default_pool = { name: 'pool_0', protocol: 'TCP', lb_algorithm: 'ROUND_ROBIN', members };
  return [{ protocol: 'TCP', protocol_port: 443, default_pool }];
}

export class Builder {
  readonly session: Session;
  readonly fixtures: Fixtures;
  readonly #fates: Fates;
  readonly #fate: Fate;

  constructor(session: Session, fixtures: Fixtures, fates: Fates = new Map(), fate: Fate = 'either') {
    this.session = session;
    this.fixtures = fixtures;
    this.#fates = fates;
    this.#fate = fate;
  }

  /** Gives existing resources this builder's fate. `changes` names the fields that must change, with their new values. */
  claim<T extends Item | Item[]>(resources: T, changes?: Fields): T {
    for (const { id } of [resources].flat()) this.#fates.set(id, { fate: this.#fate, changes });
    return resources;
  }

  protected async neutron(collection: string, key: string, { tags, ...body }: Fields): Promise<Item> {
    const made = (await this.session.call('network', 'POST', `/${collection}`, { [key]: body }))[key];
    if (tags?.length) await this.session.call('network', 'PUT', `/${collection}/${made.id}/tags`, { tags });
    return this.claim(made);
  }

  protected settled(kind: Kind, { id }: Item, ready = 'available'): Promise<Item> {
    return until(`${kind} ${id} to be ${ready}`, async () => {
      const now = await show(this.session, kind, id);
      const status = now.status ?? now.provisioning_status ?? now.stack_status;
      if (status !== ready && /^error|_FAILED$/i.test(status))
        throw new Error(`${kind} ${now.name} failed: ${JSON.stringify(now.fault ?? now.stack_status_reason ?? '')}`);
      return status === ready && now;
    });
  }

  /** With one subnet, as `.subnet`, whose addresses start with `.prefix`. */
  async network(name: string, { tags, networkTags = tags, description, dns_domain, subnet = {} }: Fields = {}) {
    const network = await this.neutron('networks', 'network', { name, description, dns_domain, tags: networkTags });
    network.prefix = `10.${++subnets % 250}`;
    network.subnet = await this.subnet(`${name}-nodes`, network, {
      cidr: `${network.prefix}.0.0/20`,
      description,
      tags,
      ...subnet,
    });
    return network;
  }

  subnet(name: string, network: Item, fields: Fields) {
    return this.neutron('subnets', 'subnet', { name, network_id: network.id, ip_version: 4, ...fields });
  }

  subnetPool(name: string, fields?: Fields) {
    return this.neutron('subnetpools', 'subnetpool', { name, prefixes: ['10.0.0.0/8'], ...fields });
  }

  router(name: string, fields?: Fields) {
    return this.neutron('routers', 'router', {
      name,
      external_gateway_info: { network_id: this.fixtures.publicNetwork },
      ...fields,
    });
  }

  /** Through the subnet's gateway address, or through `port`. */
  async routerInterface(router: Item, network: Item, port?: Item) {
    const body = port ? { port_id: port.id } : { subnet_id: network.subnet.id };
    const { port_id: id } = await this.session.call(
      'network',
      'PUT',
      `/routers/${router.id}/add_router_interface`,
      body,
    );
    return this.claim({ id });
  }

  securityGroup(name: string, fields?: Fields) {
    return this.neutron('security-groups', 'security_group', { name, ...fields });
  }

  /** Lets members of `remote` in. */
  allow(group: Item, remote: Item) {
    const rule = { security_group_id: group.id, remote_group_id: remote.id, direction: 'ingress', protocol: 'tcp' };
    return this.neutron('security-group-rules', 'security_group_rule', rule);
  }

  port(name: string, network: Item, { groups, ...fields }: Fields = {}) {
    return this.neutron('ports', 'port', {
      name,
      network_id: network.id,
      security_groups: groups?.map(({ id }) => id),
      ...fields,
    });
  }

  trunk(name: string, port: Item, { subports = [], ...fields }: Fields = {}) {
    const members = subports.map(({ id }, index) => ({
      port_id: id,
      segmentation_type: 'vlan',
      segmentation_id: index + 100,
    }));
    return this.neutron('trunks', 'trunk', { name, port_id: port.id, sub_ports: members, ...fields });
  }

  floatingIp(port?: Item, fields?: Fields) {
    return this.neutron('floatingips', 'floatingip', {
      floating_network_id: this.fixtures.publicNetwork,
      port_id: port?.id,
      ...fields,
    });
  }

  portForwarding(address: Item, port: Item, externalPort: number) {
    return this.neutron(`floatingips/${address.id}/port_forwardings`, 'port_forwarding', {
      protocol: 'tcp',
      external_port: externalPort,
      internal_port: 22,
      internal_port_id: port.id,
      internal_ip_address: port.fixed_ips[0].ip_address,
    });
  }

  async serverGroup(name: string): Promise<Item> {
    const body = { server_group: { name, policy: 'soft-anti-affinity' } };
    return this.claim((await this.session.call('compute', 'POST', '/os-server-groups', body)).server_group);
  }

  /**
   * `rootVolume` is a volume, or `'new'` for Nova to make one, and dies with the server unless `keepRoot` is set. On
   * `extraNetworks` Nova makes the ports. What Nova made is returned as `.rootVolume` and `.madePorts`.
   * `status` is the one that its boot must end in.
   */
  async server(
    name: string,
    ports: Item[],
    { group, rootVolume, keepRoot, extraNetworks = [], status = 'ACTIVE', ...fields }: Fields = {},
  ) {
    const { image, flavor } = this.fixtures;
    const source =
      rootVolume === 'new'
        ? { source_type: 'image', uuid: image, volume_size: 1 }
        : { source_type: 'volume', uuid: rootVolume?.id };
    const disk = { ...source, boot_index: 0, destination_type: 'volume', delete_on_termination: !keepRoot };
    const networks = [...ports.map(({ id }) => ({ port: id })), ...extraNetworks.map(({ id }) => ({ uuid: id }))];
    const { server } = await this.session.call('compute', 'POST', '/servers', {
      server: {
        name,
        flavorRef: flavor,
        networks: networks.length ? networks : 'none',
        ...(rootVolume ? { block_device_mapping_v2: [disk] } : { imageRef: image }),
        ...fields,
      },
      ...(group && { 'os:scheduler_hints': { group: group.id } }),
    });
    // To show a server, Nova asks Neutron twice. For a bare listing it does not.
    await until(`server ${name} to be built`, async () => {
      const { servers } = await this.session.call('compute', 'GET', '/servers?status=BUILD');
      return !servers.some(({ id }) => id === server.id);
    });
    const ready = await this.settled('server', this.claim(server), status);
    if (rootVolume === 'new') ready.rootVolume = this.claim(ready['os-extended-volumes:volumes_attached'][0]);
    if (extraNetworks.length) {
      const isMade = (port: Item) => port.device_id === server.id && !ports.some(({ id }) => id === port.id);
      ready.madePorts = this.claim((await list(this.session, 'port')).filter(isMade));
    }
    return ready;
  }

  lock(server: Item) {
    return this.session.call('compute', 'POST', `/servers/${server.id}/action`, { lock: null });
  }

  async #stored(kind: Kind, service: 'volume' | 'share', key: string, fields: Fields) {
    const made = await this.session.call(service, 'POST', `/${key}s`, { [key]: fields });
    return this.settled(kind, this.claim(made[key]));
  }

  async volume(name: string, { bootable, ...fields }: Fields = {}) {
    const volume = await this.#stored('volume', 'volume', 'volume', { name, size: 1, ...fields });
    if (bootable)
      await this.session.call('volume', 'POST', `/volumes/${volume.id}/action`, { 'os-set_bootable': { bootable } });
    return volume;
  }

  async attach(volume: Item, server: Item, fields?: Fields) {
    const body = { volumeAttachment: { volumeId: volume.id, ...fields } };
    await this.session.call('compute', 'POST', `/servers/${server.id}/os-volume_attachments`, body);
    return this.settled('volume', volume, 'in-use');
  }

  /** An attachment that was never completed. The server need not exist. */
  async reserve(volume: Item, server: Item): Promise<Item> {
    const attachment = { volume_uuid: volume.id, instance_uuid: server.id };
    return (await this.session.call('volume', 'POST', '/attachments', { attachment })).attachment;
  }

  snapshot(name: string, volume: Item, fields?: Fields) {
    return this.#stored('snapshot', 'volume', 'snapshot', { name, volume_id: volume.id, force: true, ...fields });
  }

  backup(name: string, volume: Item, fields?: Fields) {
    return this.#stored('backup', 'volume', 'backup', { name, volume_id: volume.id, force: true, ...fields });
  }

  /** Over `volume`, or into a new one. */
  async restore(backup: Item, volume?: Item) {
    const body = { restore: { volume_id: volume?.id } };
    const { restore } = await this.session.call('volume', 'POST', `/backups/${backup.id}/restore`, body);
    await this.settled('backup', backup);
    return this.settled('volume', this.claim({ id: restore.volume_id }));
  }

  /** Deletes it, and waits until it has gone. */
  async discard(kind: Kind, { id }: Item) {
    await this.session.call(KINDS[kind].service, 'DELETE', `${KINDS[kind].path}/${id}`);
    await until(`${kind} ${id} to go`, async () => !(await show(this.session, kind, id)));
  }

  /** Made as the ingress controller does. Its URL is `.ref`. */
  async secret(name: string | undefined, fields?: Fields): Promise<Item> {
    const isText = fields?.secret_type === 'passphrase';
    const payload = isText
      ? { payload: 'words', payload_content_type: 'text/plain' }
      : {
          payload: this.fixtures.tlsBundle(),
          payload_content_type: 'application/octet-stream',
          payload_content_encoding: 'base64',
        };
    const body = { name, algorithm: 'aes', mode: 'cbc', bit_length: 256, secret_type: 'opaque', ...payload, ...fields };
    return this.claim({ ...withId(await this.session.call('secret', 'POST', '/secrets', body)), name });
  }

  labelSecret({ id }: Item, key: string, value: string) {
    return this.session.call('secret', 'POST', `/secrets/${id}/metadata`, { key, value });
  }

  makePrivate({ id }: Item) {
    return this.session.call('secret', 'PUT', `/secrets/${id}/acl`, { read: { 'project-access': false } });
  }

  async secretContainer(name: string, secrets: Item[]) {
    const body = { name, type: 'generic', secret_refs: secrets.map(({ ref }) => ({ name: 'key', secret_ref: ref })) };
    return this.claim(withId(await this.session.call('secret', 'POST', '/containers', body)));
  }

  share(name: string, fields?: Fields) {
    return this.#stored('share', 'share', 'share', { name, size: 1, share_proto: 'NFS', ...fields });
  }

  shareSnapshot(name: string, share: Item, fields?: Fields) {
    return this.#stored('shareSnapshot', 'share', 'snapshot', { name, share_id: share.id, ...fields });
  }

  async image(name: string, fields?: Fields): Promise<Item> {
    return this.claim(
      await this.session.call('image', 'POST', '/images', {
        name,
        disk_format: 'raw',
        container_format: 'bare',
        ...fields,
      }),
    );
  }

  async bootableImage(name: string, fields?: Fields) {
    const image = await this.image(name, fields);
    const headers = { 'content-type': 'application/octet-stream' };
    await this.session.call('image', 'PUT', `/images/${image.id}/file`, 'data', headers);
    return image;
  }

  /** A server that boots from it, or from a volume made from it, finds no host. */
  hostlessImage() {
    return this.bootableImage('needs-missing-hardware', { 'trait:HW_GPU_API_VULKAN': 'required' });
  }

  async container(name: string, metadata: Record<string, string> = {}, objects = ['data']) {
    const path = `/${encodeURIComponent(name)}`;
    const headers = Object.fromEntries(
      Object.entries(metadata).map(([key, value]) => [`x-container-meta-${key.toLowerCase()}`, value]),
    );
    await this.session.call('object', 'PUT', path, undefined, headers);
    await times(objects.length, (index) =>
      this.session.call('object', 'PUT', `${path}/${encodeURIComponent(objects[index])}`, 'data'),
    );
    return this.claim({ id: name, name });
  }

  /** Its VIP port is `.vipPort`. It has one listener unless `listeners` says otherwise. */
  async loadBalancer(name: string, network: Item, fields?: Fields) {
    const { loadbalancer } = await this.session.call('balancer', 'POST', '/lbaas/loadbalancers', {
      loadbalancer: {
        name,
        vip_subnet_id: network.subnet.id,
        listeners: [{ protocol: 'TCP', protocol_port: 443 }],
        ...fields,
      },
    });
    const ready = await this.settled('loadBalancer', this.claim(loadbalancer), 'ACTIVE');
    this.claim([...ready.listeners, ...ready.pools]);
    ready.vipPort = { id: ready.vip_port_id };
    if (!fields?.vip_port_id) this.claim(ready.vipPort);
    return ready;
  }

  async #child(balancer: Item, path: string, key: string, fields: Fields): Promise<Item> {
    const made = await this.session.call('balancer', 'POST', `/lbaas/${path}`, { [key]: fields });
    await this.settled('loadBalancer', balancer, 'ACTIVE');
    return this.claim(made[key]);
  }

  listener(name: string, balancer: Item, port: number, fields?: Fields) {
    const listener = { name, loadbalancer_id: balancer.id, protocol: 'TCP', protocol_port: port, ...fields };
    return this.#child(balancer, 'listeners', 'listener', listener);
  }

  tlsListener(name: string, balancer: Item, secrets: Item[], fields?: Fields) {
    const refs = secrets.map(({ ref }) => ref);
    const tls = { protocol: 'TERMINATED_HTTPS', default_tls_container_ref: refs[0], sni_container_refs: refs };
    return this.listener(name, balancer, 443, { ...tls, ...fields });
  }

  /** Puts `port` behind the first listener, with a health monitor, step by step as the controllers do. */
  async monitoredPool(balancer: Item, port: Item) {
    const pool = await this.pool('pool_0', balancer, balancer.listeners[0]);
    await this.member(balancer, pool, port);
    await this.monitor(balancer, pool);
  }

  pool(name: string, balancer: Item, listener: Item, fields?: Fields) {
    return this.#child(balancer, 'pools', 'pool', {
      name,
      listener_id: listener.id,
      protocol: 'TCP',
      lb_algorithm: balancer.provider === 'ovn' ? 'SOURCE_IP_PORT' : 'ROUND_ROBIN',
      ...fields,
    });
  }

  monitor(balancer: Item, pool: Item) {
    const monitor = { pool_id: pool.id, type: 'TCP', delay: 10, timeout: 5, max_retries: 3 };
    return this.#child(balancer, 'healthmonitors', 'healthmonitor', monitor);
  }

  member(balancer: Item, pool: Item, port: Item) {
    const [{ subnet_id, ip_address: address }] = port.fixed_ips;
    return this.#child(balancer, `pools/${pool.id}/members`, 'member', { subnet_id, address, protocol_port: 30_443 });
  }
}
