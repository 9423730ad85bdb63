import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { addEventTopic } from '../../../simulators/azure/add-ons.ts';
import {
  addLock,
  addRoleAssignment,
  CSI_DISK,
  forService,
  Group,
  owned,
  ownedByCapz,
  ref,
  shared,
} from '../../../simulators/azure/parts.ts';
import { scratchDir } from '../../support/cli.ts';
import { entryFor, fault, ID, LIVE, pathOf, Scene, timed } from './scene.ts';

const KEEP = { 'cloudreap-keep': 'true' };
const nameOf = (id: string) => id.split('/').at(-1);

describe('an owned group', () => {
  it(
    'goes by one forced delete, after its machines and its records',
    timed(async () => {
      const scene = new Scene({}, { pageSize: 7, emptyPages: true, retryAfterSeconds: 10 });
      const { code, report } = await scene.destroy();
      expect([code, report.outcome]).toEqual([0, 'destroyed']);
      scene.expectGone();
      scene.expectOthersUntouched();
      const { masters, workers, publicRecords, group } = scene.dead;
      const first = [...[...masters, ...workers].map(({ id }) => id), ...publicRecords].map((id) => id.toLowerCase());
      expect(scene.writes.slice(0, -1).map(pathOf).sort()).toEqual(first.sort());
      expect(pathOf(scene.writes.at(-1))).toBe(group.id.toLowerCase());
      expect(scene.writes.at(-1).url.searchParams.get('forceDeletionTypes')).toContain(
        'Microsoft.Compute/virtualMachines',
      );
      const forced = scene.writes.filter(({ url }) => url.searchParams.get('forceDeletion') === 'true');
      expect(forced).toHaveLength(6);
    }),
  );

  it.each([
    ['the installer', owned(ID)],
    ['Cluster API', ownedByCapz(ID)],
    ["Cluster API's machines", { [`kubernetes.io_cluster_${ID}`]: 'owned' }],
    ['the Machine API of 4.12', { [`kubernetes.io-cluster-${ID}`]: 'owned' }],
    ['a tool that changes case', { [`Kubernetes.io_Cluster.${ID.toUpperCase()}`]: 'owned' }],
    ['the cloud provider', forService(ID)],
    ['an old cloud provider', { 'kubernetes-cluster-name': ID, service: 'shop/front' }],
  ])(
    'is followed into other groups by the tag of %s',
    timed(async (_who, tags) => {
      const scene = new Scene();
      const ours = [scene.common.add('Network/publicIPAddresses/a', tags), scene.common.add('Cache/redis/b', tags)];
      const near = [`${ID}x`, ID.slice(0, -1), `x${ID}`].map((id) =>
        JSON.parse(JSON.stringify(tags).replace(new RegExp(ID, 'i'), id)),
      );
      for (const [index, other] of [...near, { [`kubernetes.io_cluster.${ID}`]: 'Owned' }].entries())
        scene.common.disk(`near-${index}`, other);
      expect((await scene.destroy()).code).toBe(0);
      expect(ours.filter(scene.has)).toEqual([]);
      scene.expectOthersUntouched(...ours);
    }),
  );

  it(
    'stays with a foreign database in it, and the rest goes, control plane first',
    timed(async () => {
      const scene = new Scene();
      const database = scene.dead.group.add('DBforPostgreSQL/flexibleServers/orders');
      const { code, report } = await scene.destroy();
      expect(code).toBe(3);
      expect(scene.leftIn(scene.dead.group)).toEqual(['orders']);
      expect(entryFor(report, scene.dead.group.id)).toMatchObject({
        state: 'blocked',
        reason: expect.stringContaining('orders'),
      });
      expect(entryFor(report, database).verdict).toBe('foreign');
      expect(scene.writes.filter(({ status }) => status >= 400)).toEqual([]);
      const times = (role: string) =>
        scene.writes.filter((write) => pathOf(write).includes(`/virtualmachines/${ID}-${role}`)).map(({ at }) => at);
      expect(Math.min(...times('worker'))).toBeGreaterThan(Math.max(...times('master')) + 4000);
      scene.expectOthersUntouched();

      expect((await scene.destroy('--whole-group')).code).toBe(0);
      scene.expectGone();
    }),
  );

  it.each([
    ['kept', KEEP],
    ["another cluster's", owned(LIVE)],
    ['only borrowed', shared(ID)],
  ])(
    'stays even with --whole-group when something in it is %s',
    timed(async (_what, tags) => {
      const scene = new Scene();
      scene.dead.group.add('Sql/servers/orders', tags);
      for (const _run of [1, 2]) expect((await scene.destroy('--whole-group')).code).toBe(3);
      expect(scene.leftIn(scene.dead.group)).toContain('orders');
    }),
  );

  it(
    'passes ownership to CSI volumes and untagged parts, and to no other disk',
    timed(async () => {
      const scene = new Scene({ machines: { partTags: {} } });
      const { group, workers } = scene.dead;
      group.add('Storage/storageAccounts/f12345', { 'k8s-azure-created-by': 'azure' });
      group.add('Compute/snapshots/snapshot-1', CSI_DISK);
      group.child(workers[0].id, 'extensions/monitor');
      group.disk(`${ID}-worker-centralus2-zzzzz_OSDisk`);
      scene.attach(workers[1].id, group.disk(`${ID}-backup`), 'Detach');
      const { code, report } = await scene.destroy();
      expect([code, scene.leftIn(group)]).toEqual([3, [`${ID}-backup`]]);
      expect(entryFor(report, workers[0].nic).verdict).toBe('inherited');
    }),
  );

  it(
    "passes ownership to the cloud provider's untagged balancers, and to no other",
    timed(async () => {
      const scene = new Scene();
      const { group, subnets } = scene.dead;
      const address = (name: string, tags?: Record<string, string>) => ({
        publicIPAddress: ref(group.add(`Network/publicIPAddresses/${name}`, tags)),
      });
      const balancer = (name: string, ...fronts: object[]) =>
        group.add(`Network/loadBalancers/${name}`, undefined, {
          frontendIPConfigurations: fronts.map((properties) => ({ properties })),
        });
      const service = forService(ID);
      balancer('kubernetes-internal', { subnet: ref(subnets[1]) });
      balancer('services', address('one', service));
      balancer('theirs', address('two', service), address('three'));
      expect([(await scene.destroy()).code, scene.leftIn(group)]).toEqual([3, ['theirs', 'three', 'two']]);
    }),
  );

  it.each(['lives in it', 'uses a disk in it'])(
    'only suspects CSI disks when another cluster %s',
    timed(async (how) => {
      const scene = new Scene();
      const { group, volumes } = scene.dead;
      if (how === 'lives in it') group.machine(`${LIVE}-extra`, { tags: owned(LIVE) });
      else scene.attach(scene.live.workers[0].id, group.disk('pvc-moved', CSI_DISK), 'Detach');
      const { code, report } = await scene.destroy();
      expect(code).toBe(3);
      expect(volumes.map((id) => [scene.has(id), entryFor(report, id).verdict])).toEqual([
        [true, 'suspected'],
        [true, 'suspected'],
      ]);
    }),
  );

  it.each([false, true])(
    'is read again, so a newcomer survives (missing from the generic listing: %s)',
    timed(async (unlisted) => {
      const scene = new Scene();
      scene.meanwhile(() => Object.assign(scene.cloud.get(scene.dead.group.disk('newcomer')), { unlisted }));
      expect((await scene.destroy()).code).toBe(3);
      expect(scene.leftIn(scene.dead.group)).toEqual(['newcomer']);
    }),
  );

  it(
    'spares what gets a keep mark during the run',
    timed(async () => {
      const scene = new Scene();
      scene.meanwhile(() => scene.tag(scene.dead.volumes[1], KEEP));
      expect((await scene.destroy()).code).toBe(3);
      expect(scene.leftIn(scene.dead.group)).toEqual([nameOf(scene.dead.volumes[1])]);
    }),
  );

  it.each([KEEP, { 'DO-NOT-DELETE': '' }])(
    'keeps all that is in it when it bears %o',
    timed(async (tags) => {
      const scene = new Scene();
      scene.tag(scene.dead.group.id, tags);
      scene.tag(scene.common.id, tags);
      expect((await scene.destroy()).code).toBe(0);
      expect(scene.writes.map(pathOf).sort()).toEqual(scene.dead.publicRecords.map((id) => id.toLowerCase()).sort());
    }),
  );

  it.each([{ tag: 'hold' }, { kind: 'resource-group', name: '*-rg' }])(
    'keeps all that is in it when it matches the keep rule %o',
    timed(async (rule) => {
      const scene = new Scene();
      scene.tag(scene.dead.group.id, { hold: 'true' });
      const config = join(scratchDir(), 'config.json');
      writeFileSync(config, JSON.stringify({ targets: [{ name: 'az', provider: 'azure' }], keep: [rule] }));
      const { code, report } = await scene.destroy('--config', config);
      expect([code, entryFor(report, scene.dead.volumes[0]).verdict]).toEqual([0, 'kept']);
      expect(scene.writes.map(pathOf).sort()).toEqual(scene.dead.publicRecords.map((id) => id.toLowerCase()).sort());
    }),
  );

  it(
    'keeps its volumes with --keep-data, but no OS disk',
    timed(async () => {
      const scene = new Scene();
      expect((await scene.destroy('--keep-data')).code).toBe(3);
      expect(scene.leftIn(scene.dead.group)).toEqual([
        'deadx7k2psa',
        'imageregistrydeadx74fj9d',
        'pvc-deadx7k2p-0',
        'pvc-deadx7k2p-1',
      ]);
    }),
  );

  it(
    'is emptied resource by resource when its own delete is denied',
    timed(async () => {
      const scene = new Scene();
      scene.refuse((exchange) => exchange.write && pathOf(exchange) === scene.dead.group.id.toLowerCase());
      expect((await scene.destroy()).code).toBe(1);
      expect(scene.leftIn(scene.dead.group)).toEqual([]);
    }),
  );

  it(
    'is left alone when a service manages it',
    timed(async () => {
      const scene = new Scene();
      const { id } = scene.dead.group;
      scene.cloud.add(id, {
        tags: owned(ID),
        managedBy: `${scene.common.id}/providers/Microsoft.RedHatOpenShift/openShiftClusters/aro`,
      });
      expect((await scene.destroy()).code).toBe(3);
      expect(scene.writes.filter((write) => pathOf(write).includes(`${ID}-rg`))).toEqual([]);
    }),
  );

  it(
    'is seen to be gone although the generic listing lags',
    timed(async () => {
      const scene = new Scene({}, { listingLagMs: 3_600_000 });
      scene.cloud.jobs.erase(scene.cloud.get(scene.dead.group.add('Sql/servers/long-gone')));
      scene.common.add('Cache/redis/ours', owned(ID));
      expect((await scene.destroy()).code).toBe(0);
      scene.expectGone();
      expect((await scene.destroy()).report.outcome).toBe('nothing-found');
    }),
  );

  it(
    'is seen to have taken its contents along, although only unmarked ones are still listed',
    timed(async () => {
      const scene = new Scene({}, { listingLagMs: 3_600_000 });
      const group = new Group(scene.cloud, 'late-b2c4d-rg', owned('late-b2c4d'));
      addEventTopic(group, `${group.id}/providers/Microsoft.Storage/storageAccounts/gone`);
      const { code } = await scene.run(['destroy', '--cluster-id', 'late-b2c4d', '--yes']);
      expect([code, scene.has(group.id)]).toEqual([0, false]);
    }),
  );
});

describe('a group with no tag', () => {
  it.each([
    [`${ID}-rg`, []],
    ['Mine', ['--resource-group', 'mine']],
  ])(
    'is only suspected under the name %s',
    timed(async (groupName, flags) => {
      const scene = new Scene({ groupName, machines: { partTags: {} } });
      const { group, volumes } = scene.dead;
      scene.tag(group.id, undefined);
      const { code, report } = await scene.destroy(...flags, '--whole-group');
      // One of the volumes was attached to a machine.
      expect([code, entryFor(report, group.id).verdict]).toEqual([3, 'suspected']);
      expect(scene.leftIn(group)).toEqual(volumes.map(nameOf));

      expect((await scene.destroy(...flags, '--include', group.id)).code).toBe(3);
      expect((await scene.destroy(...flags, '--include', group.id, '--whole-group')).code).toBe(0);
      scene.expectGone();
    }),
  );

  it(
    'stamps the untagged parts of a machine before the machine goes',
    timed(async () => {
      const scene = new Scene();
      const { id, nic, disk } = scene.common.machine('stray', { tags: owned(ID), partTags: { team: 'a' } });
      scene.refuse((exchange) => exchange.method === 'DELETE' && /stray[-_]/.test(pathOf(exchange)));
      expect((await scene.destroy()).code).toBe(1);
      expect(scene.has(id)).toBe(false);
      for (const part of [nic, disk])
        expect(scene.cloud.get(part).body.tags).toEqual({ team: 'a', 'cloudreap-cluster': ID });
    }),
  );
});

describe('locks', () => {
  it(
    'leave a locked disk and its group, and the rest goes',
    timed(async () => {
      const scene = new Scene();
      const { volumes, group } = scene.dead;
      const lock = addLock(scene.cloud, volumes[0]);
      const { code, report } = await scene.destroy();
      expect([code, scene.leftIn(group), scene.has(lock)]).toEqual([3, [nameOf(volumes[0])], true]);
      expect(entryFor(report, volumes[0])).toMatchObject({
        verdict: 'kept',
        state: 'blocked',
        remedy: expect.stringContaining('hands-off'),
      });
      expect(scene.writes.filter(({ status }) => status >= 400)).toEqual([]);
    }),
  );

  it(
    'that the login may not read are learnt from the refusal, and still exit 3',
    timed(async () => {
      const scene = new Scene();
      const { group, volumes } = scene.dead;
      addLock(scene.cloud, volumes[1]);
      scene.refuse(({ service }) => service === 'locks');
      const { code, report } = await scene.destroy();
      expect([code, report.gaps, scene.leftIn(group)]).toEqual([3, [], [nameOf(volumes[1])]]);
      expect(entryFor(report, volumes[1]).reason).toContain('lock');
    }),
  );

  it(
    'that fail to be read for another reason are a gap',
    timed(async () => {
      const scene = new Scene();
      scene.refuse(({ service }) => service === 'locks', fault(500, 'InternalServerError'));
      expect([(await scene.destroy()).code, scene.has(scene.dead.masters[0].id)]).toEqual([1, true]);
    }),
  );

  it(
    'on the DNS zone leave the records, and the group goes',
    timed(async () => {
      const scene = new Scene();
      addLock(scene.cloud, scene.common.id);
      expect((await scene.destroy()).code).toBe(3);
      expect([scene.dead.group.id, ...scene.dead.publicRecords].map(scene.has)).toEqual([false, true, true]);
    }),
  );

  it(
    'on something that no listing shows hold what contains it',
    timed(async () => {
      const scene = new Scene();
      addLock(
        scene.cloud,
        `${scene.dead.group.id}/providers/Microsoft.Storage/storageAccounts/deadx7k2psa/blobServices/default`,
      );
      expect([(await scene.destroy()).code, scene.leftIn(scene.dead.group)]).toEqual([3, ['deadx7k2psa']]);
    }),
  );
});

describe('deleteOption: Delete', () => {
  it(
    "takes the cluster's own disks and interfaces along",
    timed(async () => {
      const scene = new Scene({ machines: { deleteOption: 'Delete', partTags: {} } });
      scene.dead.group.add('Sql/servers/orders');
      expect([(await scene.destroy()).code, scene.leftIn(scene.dead.group)]).toEqual([3, ['orders']]);
      expect(scene.writes.filter((write) => /_osdisk|-nic/.test(pathOf(write)))).toEqual([]);
    }),
  );

  it.each(['foreign disk', 'kept disk', 'kept interface', 'disk attached during the run'])(
    'never takes a %s',
    timed(async (what) => {
      const scene = new Scene({ machines: { deleteOption: 'Delete' } });
      const [, worker] = scene.dead.workers;
      const precious =
        { 'kept disk': worker.disk, 'kept interface': worker.nic }[what] ?? scene.common.disk('precious');
      const attach = () => scene.attach(worker.id, precious, 'Delete');
      if (what.startsWith('kept')) scene.tag(precious, KEEP);
      else if (what === 'foreign disk') attach();
      else scene.meanwhile(attach);
      expect((await scene.destroy()).code).toBe(3);
      expect([precious, worker.id, scene.dead.workers[0].id].map(scene.has)).toEqual([true, true, false]);
    }),
  );
});

describe('the other kinds', () => {
  it(
    'go one by one, in an order that Azure never refuses',
    timed(async () => {
      const scene = new Scene();
      const { group, subnets } = scene.dead;
      const tags = owned(ID);
      group.add('Sql/servers/orders');
      const pool = `${group.id}/providers/Microsoft.Network/loadBalancers/${ID}/backendAddressPools/${ID}`;
      const ipConfigurations = [
        { properties: { subnet: ref(subnets[1]), loadBalancerBackendAddressPools: [ref(pool)] } },
      ];
      const networkProfile = { networkInterfaceConfigurations: [{ properties: { ipConfigurations } }] };
      group.add(
        'Compute/virtualMachineScaleSets/pool',
        tags,
        { virtualMachineProfile: { networkProfile } },
        { sku: { name: 'Standard_D4s_v3', capacity: 2 } },
      );
      const set = group.add('Compute/availabilitySets/set', tags);
      group.add(
        'Compute/virtualMachines/in-set',
        tags,
        { availabilitySet: ref(set) },
        { identity: { principalId: 'machine' } },
      );
      const grant = addRoleAssignment(scene.cloud, scene.common.id, 'machine');
      const [natAddress, bastionAddress] = ['nat', 'bastion'].map((name) =>
        group.add(`Network/publicIPAddresses/${name}`, tags),
      );
      const nat = group.add('Network/natGateways/nat', tags, { publicIpAddresses: [ref(natAddress)] });
      const subnet = group.child(scene.dead.network, 'subnets/third', { natGateway: ref(nat) });
      const front = [{ properties: { subnet: ref(subnet), publicIPAddress: ref(bastionAddress) } }];
      group.add('Network/bastionHosts/bastion', tags, { ipConfigurations: front });
      const nic = group.add('Network/networkInterfaces/registry.nic.1234', undefined, {
        ipConfigurations: [{ properties: { subnet: ref(subnet) } }],
      });
      group.add('Network/privateEndpoints/registry', tags, { subnet: ref(subnet), networkInterfaces: [ref(nic)] });
      group.add('Compute/images/rhcos', tags);
      expect([(await scene.destroy()).code, scene.leftIn(group), scene.has(grant)]).toEqual([3, ['orders'], false]);
      expect(scene.writes.filter(({ status }) => status >= 400).map(pathOf)).toEqual([]);
    }),
  );

  it(
    'are polled by one listing when there are many',
    timed(async () => {
      const scene = new Scene({ workers: 30 }, { deleteMs: { virtualmachines: 46_000 } });
      scene.dead.group.add('Sql/servers/orders');
      expect((await scene.destroy()).code).toBe(3);
      expect(scene.front.log.filter(({ service, write }) => service === 'compute' && !write).length).toBeLessThan(400);
    }),
  );

  it(
    'refuses an upstream name that two networks bear',
    timed(async () => {
      const scene = new Scene();
      for (const name of ['one', 'two'])
        new Group(scene.cloud, name, ownedByCapz('capz')).add('Network/virtualNetworks/capz-vnet', ownedByCapz('capz'));
      expect([(await scene.run(['destroy', '--cluster-id', 'capz', '--yes'])).code, scene.writes]).toEqual([3, []]);
    }),
  );
});
