// Creates DNS records, stacks, the user's credentials, and what holds a cluster's subnets, routers and volumes.
import { Builder, type Fields } from './builder.ts';
import { type Item, list, withId } from './inventory.ts';
import { until } from './session.ts';

const PUBLIC_KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g';

export const templateOf = (resources: Fields, parameters: Fields = {}) => ({
  heat_template_version: '2018-08-31',
  parameters,
  resources,
});

export class OptionalServiceBuilder extends Builder {
  /** A zone's name is unique in the whole cloud, so it includes the project. */
  async zone(prefix = '', fields?: Fields) {
    const name = `${prefix}p${this.session.projectId.slice(0, 12)}.example.org.`;
    const zone = await this.session.call('dns', 'POST', '/zones', { name, email: 'dns@example.org', ...fields });
    return this.settled('zone', this.claim(zone), 'ACTIVE');
  }

  async record(zone: Item, label: string, type: string, records: string[], fields?: Fields): Promise<Item> {
    const body = { name: `${label}.${zone.name}`, type, records, ...fields };
    return this.claim(await this.session.call('dns', 'POST', `/zones/${zone.id}/recordsets`, body));
  }

  /** The TXT record in which external-dns records an owner. */
  ownerRecord(zone: Item, label: string, owner: string, more: string[] = []) {
    const text = `"heritage=external-dns,external-dns/owner=${owner},external-dns/resource=service/web/front"`;
    return this.record(zone, label, 'TXT', [text, ...more]);
  }

  /** An A record and its TXT record, as external-dns makes them. */
  async externalDns(zone: Item, label: string, address: string, owner: string, prefix = '') {
    return [await this.record(zone, label, 'A', [address]), await this.ownerRecord(zone, `${prefix}a-${label}`, owner)];
  }

  /** Claims the record that Neutron has published under this name. */
  async published(zone: Item, label: string) {
    const find = async () =>
      (await list(this.session, 'recordSet')).find(({ name }) => name === `${label}.${zone.name}`);
    return this.claim(await until(`Neutron to publish ${label}`, find, 30));
  }

  /** Its resources, nested ones included, are `.parts` by name, and get this builder's fate. */
  async stack(name: string, resources: Fields, { tags, files = {}, parameters }: Fields = {}) {
    const { stack } = await this.session.call('heat', 'POST', '/stacks', {
      stack_name: name,
      template: templateOf(
        resources,
        Object.fromEntries(Object.keys(parameters ?? {}).map((key) => [key, { type: 'string' }])),
      ),
      files: Object.fromEntries(Object.entries(files).map(([file, template]) => [file, JSON.stringify(template)])),
      parameters,
      tags: tags?.join(),
    });
    const ready = await this.settled('stack', this.claim(stack), 'CREATE_COMPLETE');
    const made = await this.session.call('heat', 'GET', `/stacks/${name}/${stack.id}/resources?nested_depth=5`);
    const ports = await list(this.session, 'port');
    ready.parts = {};
    for (const { resource_name: part, physical_resource_id: id } of made.resources) {
      const [router, subnet] = id.split(':subnet_id=');
      const port = subnet && ports.find((one) => one.device_id === router && one.fixed_ips[0].subnet_id === subnet);
      ready.parts[part] = this.claim({ id: port?.id ?? id, name: part });
    }
    return ready;
  }

  async keyPair(name: string) {
    const body = { keypair: { name, public_key: PUBLIC_KEY } };
    return this.claim(withId(await this.session.call('compute', 'POST', '/os-keypairs', body)));
  }

  /** Its `.login` logs in with it. */
  async credential(name: string, fields?: Fields): Promise<Item> {
    const path = `/users/${this.session.userId}/application_credentials`;
    const body = { application_credential: { name, ...fields } };
    const made = (await this.session.call('identity', 'POST', path, body)).application_credential;
    const env = (authUrl: string) => ({
      OS_AUTH_URL: authUrl,
      OS_AUTH_TYPE: 'v3applicationcredential',
      OS_APPLICATION_CREDENTIAL_ID: made.id,
      OS_APPLICATION_CREDENTIAL_SECRET: made.secret,
    });
    return this.claim({ ...made, login: { env } });
  }

  /** On the subnets of these networks. Each after the first needs an availability zone of its own. */
  async shareNetwork(name: string, [first, ...more]: Item[], fields?: Fields): Promise<Item> {
    const on = ({ id, subnet }: Item) => ({ neutron_net_id: id, neutron_subnet_id: subnet.id });
    const body = { share_network: { name, ...on(first), ...fields } };
    const { share_network: made } = await this.session.call('share', 'POST', '/share-networks', body);
    for (const network of more) {
      const subnet = { 'share-network-subnet': { ...on(network), availability_zone: 'nova' } };
      await this.session.call('share', 'POST', `/share-networks/${made.id}/subnets`, subnet);
    }
    return this.claim(made);
  }

  /** Makes Manila start a share server, whose ports are on the share network's subnet. */
  servedShare(name: string, shareNetwork: Item, fields?: Fields) {
    return this.share(name, { share_type: 'with-servers', share_network_id: shareNetwork.id, ...fields });
  }

  async volumeGroup(name: string, fields?: Fields) {
    const body = { group: { name, group_type: 'default', volume_types: ['__DEFAULT__'], ...fields } };
    const { group } = await this.session.call('volume', 'POST', '/groups', body);
    const ready = await this.settled('volumeGroup', this.claim(group));
    ready.member = { group_id: group.id, volume_type: '__DEFAULT__' };
    return ready;
  }

  async transfer(name: string, volume: Item): Promise<Item> {
    const body = { transfer: { name, volume_id: volume.id } };
    return this.claim((await this.session.call('volume', 'POST', '/os-volume-transfer', body)).transfer);
  }

  /** The transit subnet and router interface that OVN's driver adds are `.transit`. */
  async vpnService(name: string, router: Item, fields?: Fields) {
    const service = await this.neutron('vpn/vpnservices', 'vpnservice', { name, router_id: router.id, ...fields });
    const subnets = (await list(this.session, 'subnet')).filter((one) => one.name.endsWith(router.id));
    const ports = (await list(this.session, 'port')).filter((one) => one.network_id === subnets[0]?.network_id);
    return { ...service, transit: this.claim([...subnets, ...ports]) };
  }

  vpnEndpointGroup(name: string, type: 'subnet' | 'cidr', endpoints: string[]) {
    return this.neutron('vpn/endpoint-groups', 'endpoint_group', { name, type, endpoints });
  }

  /** What a connection needs besides its service and its local subnets. */
  async vpnPeer() {
    return {
      ikepolicy_id: (await this.neutron('vpn/ikepolicies', 'ikepolicy', { name: 'ike' })).id,
      ipsecpolicy_id: (await this.neutron('vpn/ipsecpolicies', 'ipsecpolicy', { name: 'ipsec' })).id,
      peer_ep_group_id: (await this.vpnEndpointGroup('office', 'cidr', ['192.168.0.0/24'])).id,
      peer_address: '192.0.2.1',
      peer_id: '192.0.2.1',
      psk: 'shared-words',
    };
  }

  vpnConnection(name: string, service: Item, local: Item, peer: Fields) {
    const fields = { name, vpnservice_id: service.id, local_ep_group_id: local.id, ...peer };
    return this.neutron('vpn/ipsec-site-connections', 'ipsec_site_connection', fields);
  }
}
