// The parts that the trials' subscriptions are built from. Each has a fate: gone, kept, or any where either is right.
import { randomUUID } from 'node:crypto';

export const ID = 'demo-x7k2p',
  SUB = '/subscriptions/5a1b2c3d-0000-4000-8000-00000000000a',
  TENANT = '5a1b2c3d-0000-4000-8000-00000000000b';
export const ELSEWHERE = '/subscriptions/5a1b2c3d-0000-4000-8000-00000000000c/resourceGroups/consumer/providers';
export const low = (value) => value.toLowerCase();
export const ref = ({ id }) => ({ id });
export const owned = (id = ID) => ({ [`kubernetes.io_cluster.${id}`]: 'owned' });
export const capz = (id, role) => ({
  [`sigs.k8s.io_cluster-api-provider-azure_cluster_${id}`]: 'owned',
  ...(role && { 'sigs.k8s.io_cluster-api-provider-azure_role': role }),
});
const claim = (name) => ({
  'k8s-azure-created-by': 'kubernetes-azure-dd',
  'kubernetes.io-created-for-pv-name': name,
  'kubernetes.io-created-for-pvc-name': 'data',
  'kubernetes.io-created-for-pvc-namespace': 'shop',
});
export const GROUP = 'Microsoft.Resources/resourceGroups',
  NET = 'Microsoft.Network',
  COMPUTE = 'Microsoft.Compute',
  ROLE = 'Microsoft.Authorization/roleAssignments';

export class Inventory {
  items = new Map();
  metadata = {
    clusterName: 'demo',
    infraID: ID,
    azure: {
      armEndpoint: '',
      cloudName: 'AzurePublicCloud',
      region: 'eastus',
      resourceGroupName: '',
      baseDomainResourceGroupName: 'dns',
    },
  };
  flags = [];
  addresses = 0;
  add(fate, id, type, fields = {}) {
    const item = {
      id,
      name: id.split('/').at(-1),
      type,
      location: 'eastus',
      createdTime: '2026-01-05T10:00:00.1234567Z',
      ...fields,
      properties: { provisioningState: 'Succeeded', ...fields.properties },
    };
    const hidden = (value) => ({ value, writable: true });
    // uses: Azure refuses to delete these while it exists. takes: Azure deletes these with it. pinned: something unseen uses it.
    this.items.set(
      low(id),
      Object.defineProperties(item, { fate: hidden(fate), uses: hidden([]), takes: hidden([]), pinned: hidden(false) }),
    );
    return item;
  }
  group(fate, name, tags, fields) {
    return this.add(fate, `${SUB}/resourceGroups/${name}`, GROUP, { tags, ...fields });
  }
  put(fate, group, type, name, tags, properties) {
    return this.add(fate, `${group.id}/providers/${type}/${name}`, type, { tags, properties });
  }
  child(fate, parent, type, name, fields) {
    return this.add(fate, `${parent.id}/${type}/${name}`, `${parent.type}/${type}`, fields);
  }
  under(id) {
    return [...this.items.values()].filter((item) => low(item.id).startsWith(`${low(id)}/`));
  }
  /** A group that stays may keep its role assignments or lose them. */
  keep(...items) {
    for (const item of items.flat()) {
      item.fate = 'kept';
      for (const one of this.under(item.id))
        one.fate = item.type !== GROUP ? 'kept' : one.type === ROLE ? 'any' : one.fate;
    }
  }

  network(fate, group, name, tags, names) {
    const vnet = this.put(fate, group, `${NET}/virtualNetworks`, name, tags, { virtualNetworkPeerings: [] });
    vnet.properties.subnets = names.map((one) =>
      this.child(fate, vnet, 'subnets', one, {
        etag: 'W/"1"',
        properties: { addressPrefix: '10.0.0.0/24', ipConfigurations: [] },
      }),
    );
    return vnet;
  }
  attach(subnet, property, item) {
    subnet.properties[property] = ref(item);
    subnet.uses.push(item);
    (item.properties.subnets ??= []).push(ref(subnet));
  }
  join(user, subnet, part) {
    user.uses.push(subnet);
    subnet.properties.ipConfigurations.push({ id: `${user.id}/${part}` });
  }
  peer(fate, from, to) {
    from.properties.virtualNetworkPeerings.push(
      this.child(fate, from, 'virtualNetworkPeerings', `${from.name}-To-${to.name}`, {
        properties: { remoteVirtualNetwork: ref(to) },
      }),
    );
  }
  address(fate, group, name, tags, label) {
    return this.put(fate, group, `${NET}/publicIPAddresses`, name, tags, {
      ipAddress: `192.0.2.${++this.addresses}`,
      dnsSettings: label && { domainNameLabel: label, fqdn: `${label}.eastus.cloudapp.azure.com` },
    });
  }
  balancer(fate, group, name, tags, ...fronts) {
    const balancer = this.put(fate, group, `${NET}/loadBalancers`, name, tags, { frontendIPConfigurations: [] });
    balancer.properties.backendAddressPools = [
      { id: `${balancer.id}/backendAddressPools/${name}`, properties: { backendIPConfigurations: [] } },
    ];
    for (const front of fronts) this.front(balancer, front);
    return balancer;
  }
  front(balancer, target) {
    const part = `frontendIPConfigurations/front${balancer.properties.frontendIPConfigurations.length}`,
      isSubnet = target.type.endsWith('subnets');
    balancer.properties.frontendIPConfigurations.push({
      id: `${balancer.id}/${part}`,
      properties: { [isSubnet ? 'subnet' : 'publicIPAddress']: ref(target) },
    });
    if (isSubnet) return this.join(balancer, target, part);
    balancer.uses.push(target);
    target.properties.ipConfiguration = { id: `${balancer.id}/${part}` };
  }
  nic(fate, group, name, tags, subnet, balancers = []) {
    const nic = this.put(fate, group, `${NET}/networkInterfaces`, name, tags),
      id = `${nic.id}/ipConfigurations/pipConfig`;
    const pools = balancers.map(({ properties }) => properties.backendAddressPools[0]);
    nic.properties.ipConfigurations = [
      { id, name: 'pipConfig', properties: { subnet: ref(subnet), loadBalancerBackendAddressPools: pools.map(ref) } },
    ];
    for (const pool of pools) pool.properties.backendIPConfigurations.push({ id });
    this.join(nic, subnet, 'ipConfigurations/pipConfig');
    return nic;
  }
  disk(fate, group, name, tags, properties) {
    return this.add(
      fate,
      `${SUB}/resourceGroups/${group.name.toUpperCase()}/providers/${COMPUTE}/disks/${name}`,
      `${COMPUTE}/disks`,
      { tags, properties: { diskSizeGB: 128, ...properties } },
    );
  }
  plug(vm, disk, createOption = 'Attach') {
    vm.properties.storageProfile.dataDisks.push({
      lun: vm.uses.length,
      name: disk.name,
      createOption,
      deleteOption: 'Detach',
      managedDisk: ref(disk),
    });
    disk.managedBy = vm.id;
    vm.uses.push(disk);
  }
  /** A disk that is made with a machine copies the machine's tags. */
  machine(fate, group, name, { tags, nicTags = tags, subnet, balancers, identity, extensions = [] }) {
    const nic = this.nic(fate, group, `${name}-nic`, nicTags, subnet, balancers),
      disk = this.disk(fate, group, `${name}_OSDisk`, tags, { osType: 'Linux' });
    const vm = this.put(fate, group, `${COMPUTE}/virtualMachines`, name, tags, {
      timeCreated: '2026-01-05T10:00:00.1234567+00:00',
      hardwareProfile: { vmSize: 'Standard_D8s_v3' },
      instanceView: { statuses: [{ code: 'PowerState/running' }] },
      networkProfile: { networkInterfaces: [{ id: nic.id, properties: { primary: true } }] },
      storageProfile: {
        osDisk: { name: disk.name, createOption: 'FromImage', deleteOption: 'Detach', managedDisk: ref(disk) },
        dataDisks: [],
      },
    });
    if (identity)
      vm.identity = {
        type: 'UserAssigned',
        userAssignedIdentities: { [identity.id.replace('resourceGroups', 'resourcegroups')]: {} },
      };
    for (const extension of extensions) this.child(fate, vm, 'extensions', extension);
    [disk.managedBy, nic.properties.virtualMachine, vm.uses] = [vm.id, ref(vm), [nic, disk]];
    return vm;
  }
  scaleSet(fate, group, name, tags, subnet) {
    const nics = [{ properties: { ipConfigurations: [{ properties: { subnet: ref(subnet) } }] } }];
    const set = this.put(fate, group, `${COMPUTE}/virtualMachineScaleSets`, name, tags, {
      virtualMachineProfile: { networkProfile: { networkInterfaceConfigurations: nics } },
    });
    set.sku = { name: 'Standard_D8s_v3', capacity: 1 };
    this.join(set, subnet, `virtualMachines/0/networkInterfaces/${name}/ipConfigurations/ipconfig1`);
    return set;
  }
  endpoint(fate, group, name, tags, subnet, target) {
    const nic = this.nic(fate, group, `${name}.nic.${randomUUID()}`, undefined, subnet);
    const endpoint = this.put(fate, group, `${NET}/privateEndpoints`, name, tags, {
      subnet: ref(subnet),
      networkInterfaces: [ref(nic)],
      privateLinkServiceConnections: [{ properties: { privateLinkServiceId: target.id } }],
    });
    (subnet.properties.privateEndpoints ??= []).push(ref(endpoint));
    [nic.managedBy, nic.properties.privateEndpoint, endpoint.takes, endpoint.uses] = [
      endpoint.id,
      ref(endpoint),
      [nic],
      [nic],
    ];
    return [endpoint, nic];
  }
  record(fate, zone, type, name, metadata, value) {
    const values =
      type === 'CNAME'
        ? { CNAMERecord: { cname: value } }
        : { [zone.type.includes('private') ? 'aRecords' : 'ARecords']: [{ ipv4Address: value }] };
    return this.child(fate, zone, type, name, {
      etag: randomUUID(),
      properties: { metadata, fqdn: `${name}.${zone.name}.`, ...values },
    });
  }
  publicZone() {
    const zone = this.put('kept', this.group('kept', 'dns'), `${NET}/dnszones`, 'example.com');
    for (const type of ['SOA', 'NS']) this.child('kept', zone, type, '@', { etag: type });
    this.record('kept', zone, 'A', 'www', undefined, '198.51.100.1');
    return zone;
  }
  privateZone(fate, group, name, tags) {
    const zone = this.put(fate, group, `${NET}/privateDnsZones`, name, tags);
    this.child(fate, zone, 'SOA', '@', { etag: 'soa' });
    return zone;
  }
  link(fate, zone, name, tags, vnet) {
    return this.child(fate, zone, 'virtualNetworkLinks', name, {
      tags,
      properties: { registrationEnabled: false, virtualNetwork: ref(vnet) },
    });
  }
  role(fate, scope, principalId) {
    return this.put(fate, scope, ROLE, randomUUID(), undefined, { principalId, scope: scope.id });
  }
  /** What the CSI drivers leave. None of it names a cluster. */
  volumes(fate, group, vm) {
    const [attached, detached] = ['pvc-11111111', 'pvc-22222222'].map((name) =>
      this.disk(fate, group, name, claim(name)),
    );
    this.plug(vm, attached);
    const snapshot = this.put(fate, group, `${COMPUTE}/snapshots`, 'snapshot-33333333', {
      'k8s-azure-created-by': 'kubernetes-azure-dd',
      source_volume_id: detached.id,
    });
    return {
      attached,
      detached,
      snapshot,
      files: this.put(
        fate,
        group,
        'Microsoft.Storage/storageAccounts',
        `f${randomUUID().replaceAll('-', '').slice(0, 22)}`,
        { 'k8s-azure-created-by': 'azure', storageClassName: 'azurefile-csi' },
      ),
    };
  }
}
