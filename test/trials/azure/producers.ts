// Whole clusters, from the producers' source: the installer's release branches 4.12 to 4.19, CAPZ 69ec3a40a and
// cloud-provider-azure 7b31c76ce.
import { randomUUID } from 'node:crypto';
import { capz, COMPUTE, ID, Inventory, NET, owned, ref } from './inventory.ts';

export class Producers extends Inventory {
  /** A default public install of 4.<minor>, after its bootstrap machine has gone and some use. */
  openshift(minor, { existingNetwork, extensions } = {}) {
    const fate = 'gone',
      byCapi = minor >= 17;
    // Up to 4.12 the installer tags the group and nothing else, and the Machine API's key has dashes.
    const mark = minor >= 13 ? owned() : undefined,
      made = (role) => (byCapi ? capz(ID, role) : mark);
    const group = this.group(fate, `${ID}-rg`, owned());
    const identity = this.put(fate, group, 'Microsoft.ManagedIdentity/userAssignedIdentities', `${ID}-identity`, mark, {
      principalId: randomUUID(),
    });
    this.role(fate, group, identity.properties.principalId);
    const accounts = [byCapi ? 'demox7k2psa' : 'clusterq8z1c', 'imageregistrydemox7k4fj9d'].map((name) =>
      this.put(fate, group, 'Microsoft.Storage/storageAccounts', name, mark),
    );
    const gallery = this.put(fate, group, `${COMPUTE}/galleries`, 'gallery_demo_x7k2p', mark);
    for (const name of [ID, `${ID}-gen2`])
      this.child(fate, this.child(fate, gallery, 'images', name, { tags: mark }), 'versions', `4${minor}.94.20240101`, {
        tags: byCapi ? undefined : mark,
      });
    const nsg = this.put(fate, group, `${NET}/networkSecurityGroups`, `${ID}-nsg`, existingNetwork ? mark : made());
    const home = existingNetwork ? this.group('kept', 'network') : group;
    const vnet = existingNetwork
      ? this.network(
          'kept',
          home,
          'corp',
          { team: 'web', ...(minor >= 15 && { [`kubernetes.io_cluster.${ID}`]: 'shared' }) },
          ['masters', 'workers'],
        )
      : this.network(fate, group, `${ID}-vnet`, made('common'), [`${ID}-master-subnet`, `${ID}-worker-subnet`]);
    const [masters, workers] = vnet.properties.subnets;
    if (!existingNetwork) for (const subnet of [masters, workers]) this.attach(subnet, 'networkSecurityGroup', nsg);
    if (!existingNetwork && byCapi)
      this.attach(workers, 'routeTable', this.put(fate, group, `${NET}/routeTables`, `${ID}-node-routetable`, made()));
    if (existingNetwork && !byCapi) this.role(fate, home, identity.properties.principalId);
    const api = this.address(fate, group, `${ID}-pip-v4`, mark, ID);
    const router = this.address(fate, group, `${ID}-a5c0f3b1d2e44f6a8b7c9d0e1f2a3b4c`, {
      'k8s-azure-cluster-name': ID,
      'k8s-azure-service': 'openshift-ingress/router-default',
    });
    const outer = this.balancer(fate, group, ID, mark, api, router),
      inner = this.balancer(fate, group, `${ID}-internal`, made('apiserver'), masters);
    if (byCapi) this.front(outer, this.address(fate, group, `pip-${ID}-controlplane-outbound`, made()));
    const zone = this.privateZone(fate, group, 'demo.example.com', made());
    this.link(fate, zone, byCapi ? `${vnet.name}-link` : `${ID}-network-link`, made(), vnet);
    // 4.17 and 4.18 write only the user's tags on the API records.
    const apiMark = byCapi && minor < 19 ? undefined : mark;
    for (const name of ['api', 'api-int']) this.record(fate, zone, 'A', name, apiMark, '10.0.0.100');
    if (byCapi) this.record(fate, zone, 'A', 'apiserver', undefined, '10.0.0.100');
    this.record(fate, zone, 'A', '*.apps', mark, router.properties.ipAddress);
    const open = this.publicZone();
    const apiRecord = this.record(fate, open, 'CNAME', 'api.demo', apiMark, api.properties.dnsSettings.fqdn);
    this.record(fate, open, 'A', '*.apps.demo', owned(), router.properties.ipAddress);
    const masterTags = byCapi ? { ...mark, ...made('control-plane'), [`kubernetes.io_cluster_${ID}`]: 'owned' } : mark;
    for (const index of [0, 1, 2])
      this.machine(fate, group, `${ID}-master-${index}`, {
        tags: masterTags,
        subnet: masters,
        balancers: [outer, inner],
        identity,
        extensions,
      });
    const [worker] = ['1-b2c4d', '2-f5g6h'].map((end) =>
      this.machine(fate, group, `${ID}-worker-eastus${end}`, {
        tags: mark ?? { [`kubernetes.io-cluster-${ID}`]: 'owned' },
        nicTags: mark ?? {},
        subnet: workers,
        balancers: [outer],
        identity,
        extensions,
      }),
    );
    return {
      group,
      identity,
      accounts,
      nsg,
      vnet,
      workers,
      outer,
      inner,
      zone,
      open,
      apiRecord,
      ...this.volumes(fate, group, worker),
    };
  }
  /** CAPZ's default template, with a public and an internal Service. It tags a group or network only if it made it. */
  upstream(
    fate,
    name,
    { group = this.group(fate, name, capz(name, 'common')), vnet, networkGroup = group, use = true } = {},
  ) {
    if (fate === 'gone')
      Object.assign(this.metadata, { clusterName: name, infraID: name, azure: { cloudName: 'AzurePublicCloud' } });
    const tags = capz(name),
      isOwnNetwork = !vnet;
    vnet ??= this.network(fate, networkGroup, `${name}-vnet`, capz(name, 'common'), [
      'control-plane-subnet',
      'node-subnet',
    ]);
    const [masters, workers] = vnet.properties.subnets;
    if (isOwnNetwork) {
      this.attach(
        masters,
        'networkSecurityGroup',
        this.put(fate, networkGroup, `${NET}/networkSecurityGroups`, `${name}-controlplane-nsg`, tags),
      );
      this.attach(
        workers,
        'networkSecurityGroup',
        this.put(fate, networkGroup, `${NET}/networkSecurityGroups`, `${name}-node-nsg`, tags),
      );
      this.attach(
        workers,
        'routeTable',
        this.put(fate, networkGroup, `${NET}/routeTables`, `${name}-node-routetable`, tags),
      );
      const address = this.address(fate, group, `pip-${name}-node-natgw-1`, tags),
        gateway = this.put(fate, group, `${NET}/natGateways`, `${name}-node-natgw-1`, tags, {
          publicIpAddresses: [ref(address)],
        });
      [address.properties.natGateway, gateway.uses] = [ref(gateway), [address]];
      this.attach(workers, 'natGateway', gateway);
    }
    const api = this.balancer(
      fate,
      group,
      `${name}-public-lb`,
      capz(name, 'apiserver'),
      this.address(fate, group, `pip-${name}-apiserver`, tags, `${name}-${this.addresses}f3a9c1e`),
    );
    const services = use
      ? [
          this.balancer(
            fate,
            group,
            name,
            undefined,
            this.address(fate, group, `${name}-a0b1c2d3e4f5a6b7c8d9e0f1a2b3c4d5`, {
              'k8s-azure-cluster-name': name,
              'k8s-azure-service': 'shop/front',
            }),
          ),
          this.balancer(fate, group, `${name}-internal`, undefined, workers),
        ]
      : [];
    const machine = (suffix, role, subnet, balancers) =>
      this.machine(fate, group, `${name}-${suffix}`, {
        tags: { ...capz(name, role), [`kubernetes.io_cluster_${name}`]: 'owned' },
        nicTags: tags,
        subnet,
        balancers,
        extensions: ['CAPZ.Linux.Bootstrapping'],
      });
    const master = machine('control-plane-k4x9z', 'control-plane', masters, [api]),
      worker = machine('md-0-7d8f9-q2w5r', 'node', workers, services);
    this.plug(master, this.disk(fate, group, `${master.name}_etcddisk`, master.tags), 'Empty');
    return { group, vnet, workers, services, ...(use && this.volumes(fate, group, worker)) };
  }
}
