// On each cloud: one idle and one used resource of every kind that can be idle, and no cluster.
import { expect } from 'vitest';
import { vsphere } from '../../providers/vsphere/entry.ts';
import { AzureCloud } from '../../simulators/azure/cloud.ts';
import { Group, ref } from '../../simulators/azure/parts.ts';
import { Front } from '../../simulators/shared/server.ts';
import { govcEnv, SimulatedVCenter } from '../../simulators/vsphere/simulator.ts';
import { azureAt, ENV, FLAGS } from '../providers/azure/in-memory.ts';
import type { Backend } from '../providers/openstack/support/backend.ts';
import { Builder } from '../providers/openstack/support/builder.ts';
import { show } from '../providers/openstack/support/inventory.ts';
import { until } from '../providers/openstack/support/session.ts';
import { command, DAY } from '../prune/support.ts';
import { inProcess } from '../support/in-process.ts';
import { expectExactWaste, type Made } from './support.ts';

const RATES = { core: 10, memoryGb: 2, diskGb: 0.1, floatingIp: 3, loadBalancer: 20 };

export async function expectOpenStackWaste({ member, fixtures, authUrl, provider, front }: Backend) {
  const make = new Builder(member, fixtures);

  /** The two stacks are alike, except that nothing runs in the idle one. */
  async function buildStack(name: string, isUsed: boolean): Promise<Made[]> {
    const pool = await make.subnetPool(name);
    const network = await make.network(name, { subnet: { subnetpool_id: pool.id } });
    const router = await make.router(name);
    await make.routerInterface(router, network);
    const group = await make.securityGroup(name);
    const [port, subport] = [
      await make.port(name, network, { groups: [group] }),
      await make.port(`${name}-vlan`, network),
    ];
    const trunk = await make.trunk(name, port, { subports: [subport] });
    const address = await make.floatingIp(port);
    const serverGroup = await make.serverGroup(name);
    const image = await make.bootableImage(name);
    const server = await make.server(name, [port], { group: serverGroup, imageRef: image.id });
    const volume = await make.volume(name, { size: 2 });
    const [snapshot, backup] = [await make.snapshot(name, volume), await make.backup(name, volume)];
    await until('the backup to end', async () => (await show(member, 'volume', volume.id)).status === 'available');
    await make.attach(volume, server);
    const share = await make.share(name);
    const shareSnapshot = await make.shareSnapshot(name, share);
    const container = await make.container(name, {}, isUsed ? ['data'] : []);
    const balancer = await make.loadBalancer(name, network);
    const members = await make.pool(name, balancer, balancer.listeners[0]);
    if (isUsed) {
      await make.member(balancer, members, port);
      const rule = { access_type: 'ip', access_to: '10.0.0.0/8' };
      const headers = { 'x-openstack-manila-api-version': '2.45' };
      await member.call('share', 'POST', `/shares/${share.id}/action`, { allow_access: rule }, headers);
    } else {
      await member.call('compute', 'POST', `/servers/${server.id}/action`, { 'os-stop': null });
      await until('the server to stop', async () => (await show(member, 'server', server.id)).status === 'SHUTOFF');
    }
    const imageGb = Math.floor((await member.call('image', 'GET', `/images/${image.id}`)).size / 2 ** 30);
    const { vcpus: cores, ram: ramMb } = server.flavor;
    return [
      ...[pool, network, network.subnet, group, trunk, serverGroup, container].map(({ id }) => ({ id })),
      ...[port, subport].map(({ id }) => ({ id, cost: 0 })),
      { id: image.id, ...(imageGb && { diskGb: imageGb, cost: imageGb * 0.1 }) },
      { id: router.id, cost: 5 },
      { id: address.id, floatingIps: 1, cost: 3 },
      { id: server.id, cores, ramMb, cost: cores * 10 + (ramMb / 1024) * 2 },
      { id: volume.id, diskGb: 2, cost: 0.2 },
      { id: snapshot.id, diskGb: 2, cost: 0.1 },
      { id: backup.id, diskGb: 2, cost: 0.2 },
      ...[share, shareSnapshot].map(({ id }) => ({ id, diskGb: 1, cost: 0.1 })),
      { id: balancer.id, loadBalancers: 1, cost: 20 },
    ];
  }

  const [used, idle] = await Promise.all([buildStack('used', true), buildStack('idle', false)]);
  const spare = await make.network('spare');
  const loose: Made[] = [
    ...[spare, spare.subnet, await make.securityGroup('spare'), await make.serverGroup('spare')].map(({ id }) => ({
      id,
    })),
    { id: (await make.port('spare', spare)).id, cost: 0 },
    { id: (await make.router('spare')).id, cost: 5 },
    { id: (await make.floatingIp()).id, floatingIps: 1, cost: 3 },
    { id: (await make.volume('spare', { size: 3 })).id, diskGb: 3, cost: 0.3 },
  ];

  const run = (...argv: string[]) => command(argv, { env: member.env(authUrl), providers: [provider] });
  const prices = { ...RATES, diskTypes: { snapshot: 0.05 }, kinds: { router: 5, port: 0 } };
  const report = await expectExactWaste({ run, prices, idle: [...idle, ...loose], used: used.map(({ id }) => id) });
  const dated = report.unowned.filter(({ idleSince }) => idleSince).map(({ kind }) => kind);
  expect(dated.sort()).toEqual(['floating-ip', 'port', 'server', 'volume']);
  expect(report.quotas.find(({ name }) => name === 'networks')).toMatchObject({ used: 3, unowned: 2, freeable: 2 });

  // The audit finds far more than a prune may delete.
  const kinds = ['port', 'floating-ip', 'volume', 'security-group', 'server-group'].flatMap((kind) => ['--kind', kind]);
  const prune = ['prune', '--unowned', '--data', '--older-than', '0', '--dry-run'];
  const planned = (await run(...prune, ...kinds)).report.resources.filter(
    ({ state, host }) => state === 'planned' && !host,
  );
  expect(planned.map(({ id }) => id).sort()).toEqual(
    report.unowned.flatMap(({ id, reportOnly }) => (reportOnly ? [] : id)).sort(),
  );
  expect(planned).toHaveLength(5);
  for (const kind of ['server', 'network', 'image']) expect((await run(...prune, '--kind', kind)).code).toBe(2);
  expect(front.log.filter(({ write }) => write)).toEqual([]);
}

export async function expectAzureWaste() {
  const cloud = new AzureCloud();
  const stoppedAt = new Date(Date.now() - 9 * DAY).toISOString();

  function buildStack(name: string, isUsed: boolean): Made[] {
    const group = new Group(cloud, name);
    const network = group.add('Network/virtualNetworks/net');
    const [securityGroup, routeTable] = [
      group.add('Network/networkSecurityGroups/nsg'),
      group.add('Network/routeTables/routes'),
    ];
    const [address, outbound] = ['web', 'nat'].map((one) => group.add(`Network/publicIPAddresses/${one}`));
    const gateway = group.add('Network/natGateways/nat', undefined, { publicIpAddresses: [ref(outbound)] });
    const subnet = group.child(network, 'subnets/web', {
      networkSecurityGroup: ref(securityGroup),
      routeTable: ref(routeTable),
      natGateway: ref(gateway),
    });
    const pool = group.balancer('web', undefined, [{ publicIPAddress: ref(address) }]);
    const data = group.add('Compute/disks/data', undefined, { diskSizeGB: 50 }, { sku: { name: 'Premium_LRS' } });
    const snapshot = group.add('Compute/snapshots/data', undefined, {
      diskSizeGB: 50,
      creationData: { sourceResourceId: data },
    });
    const [image, set] = [group.add('Compute/images/base'), group.add('Compute/availabilitySets/web')];
    const machine = group.machine('web', { subnet, pools: [pool], dataDisks: [{ id: data }] });
    const { body } = cloud.get(machine.id);
    const storageProfile = { ...(body.properties.storageProfile as object), imageReference: ref(image) };
    cloud.add(machine.id, { ...body, properties: { ...body.properties, storageProfile, availabilitySet: ref(set) } });
    cloud.get(machine.id).stopped = !isUsed;
    cloud.get(machine.disk).body.properties.LastOwnershipUpdateTime = stoppedAt;
    const sku = { name: 'Standard_D4s_v3', capacity: Number(isUsed) };
    const scaleSet = group.add('Compute/virtualMachineScaleSets/batch', undefined, {}, { sku });
    const zone = group.zone(`${name}.example.com`);
    const privateZone = group.add(`Network/privateDnsZones/${name}.internal`);
    const link = isUsed ? [group.child(privateZone, 'virtualNetworkLinks/net', { virtualNetwork: ref(network) })] : [];
    const records = [...(isUsed ? [zone] : []), privateZone].map((one) => group.record(one, 'www', '192.0.2.1'));
    return [
      ...[
        group.id,
        network,
        securityGroup,
        routeTable,
        image,
        set,
        machine.nic,
        zone,
        privateZone,
        ...link,
        ...records,
      ].map((id) => ({ id })),
      ...[address, outbound].map((id) => ({ id, floatingIps: 1, cost: 3 })),
      { id: gateway, cost: 30 },
      { id: pool.replace(/\/backendAddressPools.*/, ''), loadBalancers: 1, cost: 20 },
      { id: data, diskGb: 50, cost: 10 },
      { id: snapshot, diskGb: 50, cost: 5 },
      { id: machine.disk, diskGb: 128, cost: 12.8 },
      // Azure does not charge for the cores of a deallocated machine.
      { id: machine.id, cores: 4, ramMb: 16_384, cost: 0 },
      { id: scaleSet, cost: 0 },
    ];
  }

  const used = buildStack('used', true).map(({ id }) => id);
  const spare = new Group(cloud, 'spare');
  const idle = [
    ...buildStack('idle', false),
    ...[spare.id, new Group(cloud, 'empty').id, spare.add('Network/networkInterfaces/spare')].map((id) => ({ id })),
    { id: spare.disk('spare'), diskGb: 128, cost: 12.8 },
    { id: spare.add('Network/publicIPAddresses/spare'), floatingIps: 1, cost: 3 },
  ];
  const io = { env: ENV, providers: [azureAt(new Front(cloud))] };
  const run = (...argv: string[]) => command([...argv, '--provider', 'azure', ...FLAGS], io);
  const prices = {
    ...RATES,
    flavors: { standard_d4s_v3: 140 },
    diskTypes: { Premium_LRS: 0.2 },
    kinds: { 'nat-gateway': 30 },
  };
  const report = await expectExactWaste({ run, prices, idle, used });
  expect(report.unowned.find(({ kind }) => kind === 'virtual-machine')).toMatchObject({
    idleSince: stoppedAt,
    reportOnly: true,
  });
  const machines = report.untagged.filter(({ usage }) => usage?.cores);
  expect(machines.map(({ monthlyCost }) => monthlyCost)).toEqual([140, 140]);
}

export async function expectVsphereWaste() {
  const vcenter = new SimulatedVCenter();
  const { state } = vcenter;
  const io = { env: govcEnv('https://vcenter.test'), providers: [inProcess(vsphere, new Front(vcenter))] };
  const run = (...argv: string[]) => command([...argv, '--provider', 'vsphere'], io);

  const poweredOffAt = new Date(Date.now() - 9 * DAY).toISOString();

  function buildStack(name: string, power: 'poweredOn' | 'poweredOff' | 'suspended'): Made[] {
    const folder = state.folder(name);
    const vm = state.vm(name, { folder, power, poweredOffAt: power === 'poweredOff' ? poweredOffAt : undefined });
    const volume = state.volume(name, { clusters: [] });
    state.attachVolume(vm, volume);
    return [
      { id: folder, cost: 0 },
      { id: vm, cores: 4, ramMb: 16_384, diskGb: 120, cost: 4 * 10 + 16 * 2 + 120 * 0.1 },
      { id: volume, diskGb: 10, cost: 1 },
      { id: state.volumeSnapshot(name, volume) },
    ];
  }

  // Nothing shows whether a template is still cloned, so it is never called idle.
  const used = [...buildStack('used', 'poweredOn').map(({ id }) => id), state.vm('base', { template: true })];
  const idle = [
    ...buildStack('off', 'poweredOff'),
    ...buildStack('asleep', 'suspended'),
    { id: state.folder('empty'), cost: 0 },
    { id: state.volume('spare', { clusters: [] }), diskGb: 10, cost: 1 },
  ];
  const report = await expectExactWaste({ run, prices: { ...RATES, kinds: { folder: 0 } }, idle, used });
  expect(report.unowned.filter(({ idleSince }) => idleSince)).toMatchObject([{ name: 'off', idleSince: poweredOffAt }]);
}
