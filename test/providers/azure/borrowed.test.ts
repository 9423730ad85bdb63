import { describe, expect, it } from 'vitest';
import { addCluster } from '../../../simulators/azure/cluster.ts';
import { addLock, addRoleAssignment, Group, owned, ref, shared } from '../../../simulators/azure/parts.ts';
import { ORIGIN } from './in-memory.ts';
import { entryFor, ID, LIVE, pathOf, Scene, timed } from './scene.ts';

describe('a network in another group', () => {
  it(
    "loses the cluster's attachments, role and tag, the tag last, and nothing else",
    timed(async () => {
      const scene = new Scene({ borrows: true });
      scene.common.machine('neighbour', { subnet: scene.dead.subnets[1] });
      const { code, report } = await scene.destroy();
      expect([code, entryFor(report, scene.hub).verdict]).toEqual([0, 'borrowed']);
      scene.expectGone();
      scene.expectOthersUntouched(scene.hub);
      expect(scene.cloud.get(scene.hub).body.tags).toEqual({ team: 'network', ...shared(LIVE) });
      expect(scene.dead.subnets.map((id) => scene.cloud.get(id).body.properties)).toEqual([
        { addressPrefix: '10.0.0.0/17' },
        { addressPrefix: '10.0.128.0/17' },
      ]);
      expect(scene.writes.at(-1).method).toBe('PATCH');
      expect(scene.writes.filter(({ status }) => status >= 400)).toEqual([]);
      expect(scene.writes.filter(({ method, headers }) => method === 'PUT' && !headers['if-match'])).toEqual([]);
    }),
  );

  it(
    'keeps the security group on a foreign machine when no tag says that it is borrowed',
    timed(async () => {
      const scene = new Scene({ borrows: true });
      scene.tag(scene.hub, undefined);
      scene.common.machine('neighbour', { subnet: scene.dead.subnets[0] });
      expect([(await scene.destroy()).code, scene.leftIn(scene.dead.group)]).toEqual([3, [`${ID}-nsg`]]);
      expect(scene.cloud.get(scene.dead.subnets[0]).body.properties).toHaveProperty('networkSecurityGroup');
    }),
  );

  it.each(['/virtualnetworks', '/networkinterfaces', '/virtualmachines'])(
    'keeps its tag and attachments while %s cannot be listed',
    timed(async (listing) => {
      const scene = new Scene({ borrows: true, machines: { partTags: {} } });
      scene.tag(scene.dead.group.id, undefined);
      scene.refuse((exchange) => pathOf(exchange).endsWith(listing));
      expect((await scene.destroy()).code).toBe(1);
      expect(scene.writes.filter((write) => write.method !== 'DELETE' && pathOf(write).includes('/hub/'))).toEqual([]);
    }),
  );

  it(
    'is not changed under a ReadOnly lock',
    timed(async () => {
      const scene = new Scene({ borrows: true });
      addLock(scene.cloud, scene.hub, 'ReadOnly');
      expect((await scene.destroy()).code).toBe(3);
      expect(scene.writes.filter((write) => pathOf(write).includes('/hub'))).toEqual([]);
    }),
  );

  it(
    'stays when it is tagged both owned and shared',
    timed(async () => {
      const scene = new Scene({ borrows: true });
      scene.tag(scene.hub, { [`kubernetes.io_cluster_${ID}`]: 'owned' });
      expect((await scene.destroy()).code).toBe(0);
      expect(scene.cloud.get(scene.hub).body.tags).toEqual({ team: 'network', ...shared(LIVE) });
    }),
  );

  it(
    'goes if it is owned, although it and the group each use the other',
    timed(async () => {
      const scene = new Scene();
      const network = new Group(scene.cloud, 'networks').add('Network/virtualNetworks/own');
      const other = addCluster(scene.cloud, { id: 'two-bbbbb', network });
      scene.cloud.add(network, { tags: owned(other.id) });
      expect((await scene.run(['destroy', '--cluster-id', other.id, '--yes'])).code).toBe(0);
      expect([network, other.group.id].filter(scene.has)).toEqual([]);
      expect(scene.writes.filter(({ status }) => status >= 400)).toEqual([]);
    }),
  );

  it(
    'loses its end of a peering, and a private zone its link',
    timed(async () => {
      const scene = new Scene();
      const { network, group } = scene.dead;
      group.child(network, 'virtualNetworkPeerings/to-hub', { remoteVirtualNetwork: ref(scene.hub) });
      const zone = scene.common.add('Network/privateDnsZones/corp.internal');
      const ends = [
        scene.common.child(scene.hub, 'virtualNetworkPeerings/to-dead', { remoteVirtualNetwork: ref(network) }),
        scene.common.child(zone, 'virtualNetworkLinks/dead', { virtualNetwork: ref(network) }),
      ];
      scene.common.child(scene.hub, 'virtualNetworkPeerings/to-live', {
        remoteVirtualNetwork: ref(scene.live.network),
      });
      expect([(await scene.destroy()).code, ends.filter(scene.has)]).toEqual([0, []]);
      scene.expectOthersUntouched(...ends);
    }),
  );
});

it(
  "a foreign machine on the cluster's network holds that network, and what is attached to it",
  timed(async () => {
    const scene = new Scene();
    scene.common.machine('neighbour', { subnet: scene.dead.subnets[0] });
    expect([(await scene.destroy()).code, scene.leftIn(scene.dead.group)]).toEqual([
      3,
      [`${ID}-node-routetable`, `${ID}-nsg`, `${ID}-vnet`],
    ]);
  }),
);

describe('public DNS records', () => {
  it(
    'are found when the group has gone, and deleted with their ETags',
    timed(async () => {
      const scene = new Scene();
      scene.cloud.jobs.erase(scene.cloud.get(scene.dead.group.id));
      expect((await scene.destroy()).code).toBe(0);
      scene.expectGone();
      scene.expectOthersUntouched();
      expect(scene.writes.map(({ headers }) => headers['if-match'])).toEqual([
        expect.stringMatching(/^W/),
        expect.stringMatching(/^W/),
      ]);
    }),
  );

  it(
    'go by their twins when they bear no mark, and only addresses do',
    timed(async () => {
      const scene = new Scene({ unmarkedRecords: true });
      scene.common.child(scene.zone, 'TXT/api.dead');
      scene.common.record(scene.zone, 'www.dead', '192.0.2.1');
      const { code, report } = await scene.destroy();
      expect([code, entryFor(report, scene.dead.publicRecords[0]).verdict]).toEqual([0, 'inherited']);
      scene.expectGone();
      scene.expectOthersUntouched();
    }),
  );

  it(
    'in a zone of the same name outside the base domain group are only suspected',
    timed(async () => {
      const scene = new Scene({ unmarkedRecords: true });
      const other = new Group(scene.cloud, 'other');
      const record = other.record(other.zone('example.com'), 'api.dead', '192.0.2.1');
      const flags = ['--base-domain-resource-group', 'common'];
      expect(entryFor((await scene.destroy(...flags, '--dry-run')).report, record).verdict).toBe('suspected');
      expect([(await scene.destroy(...flags)).code, scene.has(record)]).toEqual([0, true]);
      scene.expectGone();
    }),
  );

  it.each([false, true])(
    'of a newer cluster with the same name stay (unmarked: %s)',
    timed(async (unmarkedRecords) => {
      const scene = new Scene({ unmarkedRecords });
      const newer = addCluster(scene.cloud, { id: 'dead-newer', name: 'dead', zone: scene.zone, unmarkedRecords });
      expect((await scene.destroy()).code).toBe(0);
      expect([scene.dead.group.id, ...newer.publicRecords].map(scene.has)).toEqual([false, true, true]);
    }),
  );

  it(
    'stay if a newer cluster takes them over between the scan and the delete',
    timed(async () => {
      const scene = new Scene();
      scene.meanwhile(() => scene.common.record(scene.zone, 'api.dead', '192.0.2.9', owned('dead-newer')));
      const { code } = await scene.destroy();
      expect(scene.dead.publicRecords.map(scene.has)).toEqual([true, false]);
      expect(code).not.toBe(2);
    }),
  );

  it(
    'that cannot be read hold back the private zone and the addresses, so that a later run still finds them',
    timed(async () => {
      const scene = new Scene({ unmarkedRecords: true });
      let denied = true;
      scene.refuse((exchange) => denied && pathOf(exchange).endsWith('/recordsets'));
      const { code, report } = await scene.destroy();
      expect([code, report.gaps.map(({ service }) => service), scene.leftIn(scene.dead.group)]).toEqual([
        1,
        ['dns'],
        [`${ID}-a1b2c3`, `${ID}-pip-v4`, 'dead.example.com'],
      ]);
      denied = false;
      expect((await scene.destroy()).code).toBe(0);
      scene.expectGone();
    }),
  );

  it(
    'are left with --skip dns',
    timed(async () => {
      const scene = new Scene();
      scene.refuse(({ service }) => service === 'dns');
      expect((await scene.destroy('--skip', 'dns')).code).toBe(0);
      expect([scene.dead.group.id, ...scene.dead.publicRecords].map(scene.has)).toEqual([false, true, true]);
    }),
  );
});

describe('identities', () => {
  it(
    "lose their role assignments everywhere, and nobody else's hold the group",
    timed(async () => {
      const scene = new Scene();
      const ours = addRoleAssignment(scene.cloud, scene.common.id.split('/').slice(0, 3).join('/'), `principal-${ID}`);
      addRoleAssignment(scene.cloud, scene.common.id, 'somebody');
      addRoleAssignment(scene.cloud, scene.dead.group.id, `principal-${LIVE}`);
      expect([(await scene.destroy()).code, scene.has(ours)]).toEqual([0, false]);
      scene.expectOthersUntouched(ours);
    }),
  );

  it(
    'stay while their role assignments cannot be read',
    timed(async () => {
      const scene = new Scene();
      scene.refuse(({ service }) => service === 'authorization');
      expect([(await scene.destroy()).code, scene.leftIn(scene.dead.group)]).toEqual([
        1,
        [`${ID}-identity`, `for-principal-${ID}`],
      ]);
    }),
  );

  it(
    "include the installer's app registration, when Graph's endpoint is given",
    timed(async () => {
      const scene = new Scene();
      const { applications } = scene.cloud.directory;
      for (const cluster of [ID, `${ID}x`, LIVE, 'elsewhere-bbbbb']) {
        applications.set(cluster, {
          id: cluster,
          appId: `client-${cluster}`,
          displayName: `${cluster}-app`,
          tags: [`kubernetes.io_cluster.${cluster}=owned`],
        });
      }
      const grant = addRoleAssignment(scene.cloud, scene.common.id, ID);
      const audit = await scene.run(['audit', '--graph-endpoint', ORIGIN]);
      expect(audit.report.clusters.map(({ id }) => id).sort()).toEqual([ID, LIVE]);
      await scene.destroy();
      expect(scene.front.log.filter(({ service }) => service === 'graph')).toEqual([]);
      expect((await scene.destroy('--graph-endpoint', ORIGIN)).code).toBe(0);
      expect([[...applications.keys()], scene.has(grant)]).toEqual([[`${ID}x`, LIVE, 'elsewhere-bbbbb'], false]);
    }),
  );
});
