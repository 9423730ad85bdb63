import { randomUUID } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { addAksServiceAddress, addKarpenterNode, addManagedGroup } from '../../../simulators/azure/managed.ts';
import { addLock, CSI_DISK, forService, ownedByCapz, ref } from '../../../simulators/azure/parts.ts';
import { addUpstreamCluster } from '../../../simulators/azure/upstream.ts';
import { expectExit } from '../../prune/support.ts';
import { fault, pathOf, timed } from './scene.ts';
import { Subscription } from './subscription.ts';

const KEEP = { 'cloudreap-keep': 'true' };
const CAPZ = ownedByCapz('shop');
const FLAVOURS = [
  ['a plain AKS cluster', undefined],
  ["Cluster API's AKS cluster", CAPZ],
] as const;

type Aks = ReturnType<Subscription['aks']>;

/** Each makes something in the node group stay. */
const KEEPS: Record<string, (site: Subscription, aks: Aks) => unknown> = {
  'a keep tag on a disk': (site, { volume }) => site.tag(volume, KEEP),
  'a keep tag on a scale set': (site, { pool }) => site.tag(pool, KEEP),
  'DO-NOT-DELETE on the node group': (site, { nodeGroup }) => site.tag(nodeGroup.id, { 'DO-NOT-DELETE': '' }),
  'a lock on the node group': (site, { nodeGroup }) => addLock(site.cloud, nodeGroup.id),
  'a lock on a disk': (site, { volume }) => addLock(site.cloud, volume),
  'a new disk with a keep tag': (_site, { nodeGroup }) => nodeGroup.disk('pvc-new', { ...CSI_DISK, ...KEEP }),
  'an exported disk': (site, { volume }) => site.amend(volume, { diskState: 'ActiveSAS' }),
};

describe.each(FLAVOURS)('%s', (_name, tags) => {
  it(
    'is running and has no leaks, whatever else starts with its name',
    timed(async () => {
      const site = new Subscription();
      const { group, nodeGroup, subnet } = site.aks('shop', { tags });
      const node = addKarpenterNode(nodeGroup, 'shop-control-plane', subnet);
      const outside = site.group('volumes').disk('pvc-outside', CSI_DISK);
      const { storageProfile } = site.cloud.get(node.id).body.properties as any;
      site.amend(node.id, { storageProfile: { ...storageProfile, dataDisks: [{ managedDisk: ref(outside) }] } });
      if (!tags) group.add('OperationalInsights/workspaces/shop-logs');
      for (const flags of [[], ['--cluster-id', 'shop']]) {
        const { code, report } = await site.run('audit', '--fail-on-leaks', ...flags);
        expect([code, report.leaks, report.unowned]).toEqual([0, [], []]);
        expect(report.clusters).toMatchObject([{ id: 'shop', state: 'running', machines: 3 }]);
      }
    }),
  );

  it(
    'is stopped, and no leftovers, while it has no node',
    timed(async () => {
      const site = new Subscription();
      const { pool } = site.aks('shop', {
        tags,
        subnet: site.subnet(),
        properties: { powerState: { code: 'Stopped' } },
      });
      site.cloud.jobs.erase(site.cloud.get(pool));
      const { report } = await site.run('audit');
      expect([report.clusters[0].state, report.leaks]).toEqual(['stopped', []]);
      expectExit(await site.sweep(), 0);
      expect(site.writes).toEqual([]);
    }),
  );

  it(
    'is deleted with its node group, whose data the plan counts, and with no request to that group',
    timed(async () => {
      const site = new Subscription({ listingLagMs: 3_600_000 });
      const aks = site.aks('shop', { tags, subnet: site.subnet() });
      addKarpenterNode(aks.nodeGroup, 'shop', aks.subnet);
      aks.nodeGroup.add('Insights/dataCollectionRules/metrics');
      const result = await site.destroy('shop');
      expectExit(result, 0);
      expect(result.entry({ id: aks.volume })).toMatchObject({ state: 'deleted', holdsData: true, dataGb: 128 });
      expect([aks.id, aks.nodeGroup.id, aks.group.id, aks.subnet].map(site.has)).toEqual([false, false, !tags, true]);
      expect(site.writes.filter((write) => write.includes('/mc_'))).toEqual([]);
    }),
  );

  it(
    'is left whole with --keep-data',
    timed(async () => {
      const site = new Subscription();
      const { id, volume } = site.aks('shop', { tags });
      const result = await site.destroy('shop', '--keep-data');
      expectExit(result, 3);
      expect(result.entry({ id })).toMatchObject({ state: 'blocked', reason: expect.stringContaining('pvc-0') });
      expect([result.entry({ id: volume }).verdict, site.writes]).toEqual(['kept', []]);
    }),
  );

  it(
    'is left whole when a keep rule matches a disk in its node group',
    timed(async () => {
      const site = new Subscription();
      site.aks('shop', { tags });
      expectExit(await site.destroy('shop', '--config', site.config({}, { keep: [{ name: 'pvc-*' }] })), 3);
      expect(site.writes).toEqual([]);
    }),
  );

  describe.each(['before', 'after'])('with something kept in its node group %s the scan', (when) => {
    it.each(Object.entries(KEEPS))(
      'is left whole: %s',
      timed(async (_keep, keep) => {
        const site = new Subscription();
        const aks = site.aks('shop', { tags });
        // The scan reads the cluster once, so the second read is the one before the delete.
        const readsCluster = (exchange) => pathOf(exchange) === aks.id.toLowerCase();
        if (when === 'before') keep(site, aks);
        else site.before(readsCluster, () => keep(site, aks), 2);
        expectExit(await site.destroy('shop'), 3);
        expect(site.writes).toEqual([]);
      }),
    );
  });

  it(
    'is held back while the disks cannot be listed',
    timed(async () => {
      const site = new Subscription();
      site.aks('shop', { tags });
      site.forbid(/\/disks$/);
      expectExit(await site.destroy('shop'), 1);
      expect(site.writes).toEqual([]);
    }),
  );

  it(
    'is found while the generic listing does not show it yet',
    timed(async () => {
      const site = new Subscription();
      site.cloud.get(site.aks('shop', { tags }).id).unlisted = true;
      expectExit(await site.destroy('shop', '--keep-data'), 3);
      expect(site.writes).toEqual([]);
    }),
  );

  it(
    'is blocked, and neither missed nor called leftovers, for a login that may read only its node group',
    timed(async () => {
      const site = new Subscription();
      const { id, pool } = site.aks('shop', { tags, subnet: site.subnet() });
      site.cloud.get(id).unlisted = true;
      site.forbid(/\/managedclusters\//);
      expectExit(await site.destroy('shop'), 3);
      site.cloud.jobs.erase(site.cloud.get(pool));
      const { report } = await site.run('audit');
      expect([report.clusters[0].state, report.leaks, site.writes]).toEqual(['running', [], []]);
    }),
  );

  it.each(['listed', 'not listed yet'])(
    "holds back another cluster's DNS zone, which it may use, while it is %s and cannot be read",
    timed(async (listing) => {
      const site = new Subscription();
      const zone = site.group('dns').add('Network/privateDnsZones/privatelink.centralus.azmk8s.io', ownedByCapz('old'));
      const { id } = site.aks('shop', { tags, properties: { apiServerAccessProfile: { privateDNSZone: zone } } });
      site.cloud.get(id).unlisted = listing !== 'listed';
      expectExit(await site.destroy('old'), 3);
      site.front.middleware.push(async (exchange, next) =>
        pathOf(exchange) === id.toLowerCase() ? fault(500, 'InternalServerError') : next(),
      );
      const result = await site.destroy('old');
      expect([result.code, result.report.gaps, site.writes]).toMatchObject([1, [{ scope: 'managed clusters' }], []]);
    }),
  );

  it(
    "has no leak in the user's DNS record for a Service, which a destroy names and keeps",
    timed(async () => {
      const site = new Subscription();
      addAksServiceAddress(site.aks('shop', { tags }), 'shop/front', randomUUID(), '203.0.113.1');
      const dns = site.group('dns');
      const id = dns.record(dns.zone('example.com'), 'www', '203.0.113.1');
      const { code, report } = await site.run('audit', '--fail-on-leaks');
      expect([code, report.leaks]).toEqual([0, []]);
      expect((await site.destroy('shop')).entry({ id })).toMatchObject({ verdict: 'suspected', state: 'stays' });
    }),
  );

  it(
    "does not take the user's load balancer that has its name and its nodes as members",
    timed(async () => {
      const site = new Subscription();
      const { id, nodeGroup, subnet } = site.aks('shop', { tags });
      const backends = site.group('edge').balancer('shop', undefined, [{ subnet: ref(site.subnet()) }]);
      nodeGroup.machine('aks-default-x7k2p', { subnet, pools: [backends] });
      expectExit(await site.destroy('shop'), 0);
      expect(site.writes.filter((write) => write.includes('/edge/'))).toEqual([]);
      expect(site.has(id)).toBe(false);
    }),
  );

  it(
    'is still refused beside another of its name after an unfinished teardown has tagged it',
    timed(async () => {
      const site = new Subscription();
      const subnet = site.subnet();
      const [dev, prod] = ['dev', 'prod'].map((name) => site.aks('shop', { tags, subnet, group: site.group(name) }));
      site.tag(dev.id, { 'cloudreap-cluster': 'shop' });
      expectExit(await site.destroy('shop'), 3);
      expect(site.writes).toEqual([]);
      expectExit(await site.destroy('shop', '--resource-group', 'dev'), 0);
      expect([dev.id, prod.id].map(site.has)).toEqual([false, true]);
    }),
  );

  it(
    'has its route table taken off the subnet first, and only if it is deleted',
    timed(async () => {
      const site = new Subscription();
      const group = site.group('shop', tags);
      const subnet = group.child(group.add('Network/virtualNetworks/net', tags), 'subnets/nodes');
      const aks = site.aks('shop', { tags, group, subnet });
      site.amend(subnet, { routeTable: ref(aks.nodeGroup.add('Network/routeTables/aks-routetable', tags)) });
      expectExit(await site.destroy('shop', '--keep-data'), 3);
      expect(site.writes).toEqual([]);
      expectExit(await site.destroy('shop'), 0);
      expect([site.writes[0], site.has(aks.id)]).toEqual([`PUT ${subnet.toLowerCase()}`, false]);
    }),
  );

  it(
    'is reported, and not called gone, if its node group has outlived it',
    timed(async () => {
      const site = new Subscription();
      const { id, nodeGroup } = site.aks('shop', { tags });
      site.cloud.store.delete(site.cloud.get(id));
      const result = await site.destroy('shop');
      expectExit(result, 3);
      expect([result.entry(nodeGroup).remedy, site.has(nodeGroup.id)]).toEqual([
        expect.stringContaining('az group delete'),
        true,
      ]);
    }),
  );

  it(
    'is refused while another has its name, until --resource-group picks one',
    timed(async () => {
      const site = new Subscription();
      const [dev, prod] = ['dev', 'prod'].map((name) => site.aks('shop', { tags, group: site.group(name, tags) }));
      const refused = await site.destroy('shop');
      expect([refused.code, refused.stdout, site.writes]).toEqual([3, expect.stringContaining('--resource-group'), []]);
      for (const _run of [1, 2]) expectExit(await site.destroy('shop', '--resource-group', 'dev'), 0);
      expect([dev.id, dev.volume, prod.id, prod.volume].map(site.has)).toEqual([false, false, true, true]);
    }),
  );

  it(
    'can be kept, on resources whose tags nothing rewrites',
    timed(async () => {
      const site = new Subscription();
      const aks = site.aks('shop', { tags });
      addKarpenterNode(aks.nodeGroup, 'shop', aks.subnet);
      expectExit(await site.run('keep', 'shop'), 0);
      const tagged = site.tagged('cloudreap-keep');
      expect(tagged).toContain(tags ? aks.nodeGroup.id : aks.id);
      expect(
        tagged.filter((id) => id.includes('aks-default') || id === aks.group.id || (tags && id === aks.id)),
      ).toEqual([]);
      await site.destroy('shop');
      expect(site.has(aks.id)).toBe(true);
    }),
  );
});

describe('a plain AKS cluster', () => {
  it(
    'is chosen by no pattern, until it has an expiry tag',
    timed(async () => {
      const site = new Subscription();
      const { id } = site.aks('shop');
      expectExit(await site.sweep({ ttl: '1h' }), 0);
      await site.run('destroy', '--select', 'sh*', '--state', 'running', '--yes');
      expect(site.writes).toEqual([]);
      site.tag(id, { 'cloudreap-expires': '2020-01-01' });
      expectExit(await site.sweep(), 0);
      expect(site.has(id)).toBe(false);
    }),
  );

  it(
    "is selected whole by the user's own tag, unless a keep rule names it",
    timed(async () => {
      const site = new Subscription();
      const { id, volume } = site.aks('shop', { tags: { stack: 'review-7' } });
      const destroy = (...flags: string[]) => site.run('destroy', '--tag', 'stack=review-7', '--yes', ...flags);
      expectExit(await destroy('--keep-data'), 3);
      await destroy('--config', site.config({}, { keep: [{ cluster: 'shop' }] }));
      expect([id, volume].map(site.has)).toEqual([true, true]);
      expectExit(await destroy(), 0);
      expect([id, volume].map(site.has)).toEqual([false, false]);
    }),
  );

  it.each([
    ['a Cluster API cluster', (group) => addUpstreamCluster({ name: 'shop', group, network: group }).made[0]],
    ["a Cluster API cluster's leftovers", (group) => group.add('Network/routeTables/shop-routes', CAPZ)],
    ["another cluster's Service", (group) => group.add('Network/publicIPAddresses/shop-a0', forService('shop'))],
  ])(
    'is not mistaken for %s of the same name',
    timed(async (_other, add) => {
      const site = new Subscription();
      const { id } = site.aks('shop');
      const other = add(site.group('other'));
      expectExit(await site.destroy('shop'), 3);
      await site.sweep({ ttl: '1h' });
      expect(site.writes).toEqual([]);
      expectExit(await site.destroy('shop', '--resource-group', 'shop'), 0);
      expect([id, other].map(site.has)).toEqual([false, true]);
    }),
  );

  it(
    'outlives the Cluster API cluster of the same name that --resource-group picks',
    timed(async () => {
      const site = new Subscription();
      const { id } = site.aks('shop');
      const group = site.group('other', CAPZ);
      addUpstreamCluster({ name: 'shop', group, network: group });
      for (const _run of [1, 2]) expectExit(await site.destroy('shop', '--resource-group', 'other'), 0);
      expect([id, group.id].map(site.has)).toEqual([true, false]);
    }),
  );

  it(
    'takes its keep tag on its own resource alone when its node group is locked down',
    timed(async () => {
      const site = new Subscription();
      const { id } = site.aks('shop', { properties: { nodeResourceGroupProfile: { restrictionLevel: 'ReadOnly' } } });
      const result = await site.run('keep', 'shop');
      expect([result.code, result.report.notes, site.tagged('cloudreap-keep')]).toEqual([0, [], [id]]);
    }),
  );
});

it(
  "a Cluster API AKS cluster is spared by a sweep while it runs, and taken by the sweep's ttl",
  timed(async () => {
    const site = new Subscription();
    const { id } = site.aks('shop', { tags: CAPZ });
    expectExit(await site.sweep(), 0);
    expect(site.writes).toEqual([]);
    expectExit(await site.sweep({ ttl: '1h' }), 0);
    expect(site.has(id)).toBe(false);
  }),
);

it(
  'two AKS clusters in one group that have the same Cluster API tag are refused',
  timed(async () => {
    const site = new Subscription();
    const options = { tags: CAPZ, group: site.group('teams'), subnet: site.subnet() };
    for (const name of ['team1-shop', 'team2-shop']) site.aks(name, options);
    const result = await site.destroy('shop');
    expect([result.code, result.stdout, site.writes]).toEqual([3, expect.stringContaining('ambiguous'), []]);
  }),
);

it(
  'a Karpenter node outside a node group shows that its cluster is running',
  timed(async () => {
    const site = new Subscription();
    const group = site.group('shop');
    group.add('Network/routeTables/shop-routes', CAPZ);
    addKarpenterNode(group, 'shop', site.subnet());
    const { report } = await site.run('audit');
    expect([report.clusters[0].state, report.leaks]).toEqual(['running', []]);
    await site.sweep();
    expect(site.writes).toEqual([]);
  }),
);

describe('the group of any other manager', () => {
  function addWorkspace(site: Subscription) {
    const manager = site.group('analytics').add('Databricks/workspaces/lake', { stack: 'review-7' });
    const group = addManagedGroup(site.cloud, manager, 'databricks-rg', undefined, site.createdAt);
    return { manager, group, account: group.add('Storage/storageAccounts/dbstorage') };
  }

  it(
    'blocks its manager while it holds data that is kept, and is deleted with it otherwise',
    timed(async () => {
      const site = new Subscription();
      const { manager, account } = addWorkspace(site);
      const destroy = (...flags: string[]) => site.run('destroy', '--tag', 'stack=review-7', '--yes', ...flags);
      expectExit(await destroy('--keep-data'), 3);
      expect(site.writes).toEqual([]);
      const result = await destroy();
      expect([result.code, result.entry({ id: account }).state]).toEqual([0, 'deleted']);
      expect(site.writes).toEqual([`DELETE ${manager.toLowerCase()}`]);
    }),
  );

  it(
    "is never changed without its manager, although it holds a cluster's or an idle resource",
    timed(async () => {
      const site = new Subscription();
      const { group } = addWorkspace(site);
      group.add('Network/publicIPAddresses/tagged', CAPZ);
      group.add('Network/publicIPAddresses/idle');
      expectExit(await site.destroy('shop'), 3);
      expectExit(await site.run('prune', '--unowned', '--kind', 'public-ip', '--yes'), 0);
      expect(site.writes).toEqual([]);
    }),
  );

  it(
    'spares a manager that got it after the scan',
    timed(async () => {
      const site = new Subscription();
      const manager = site.group('analytics').add('Databricks/workspaces/lake', CAPZ);
      const addKeptGroup = () => addManagedGroup(site.cloud, manager, 'databricks-rg').disk('data', KEEP);
      site.before((exchange) => pathOf(exchange) === manager.toLowerCase(), addKeptGroup, 2);
      expectExit(await site.destroy('shop'), 3);
      expect(site.writes).toEqual([]);
    }),
  );
});
