// Whole OpenStack projects to purge. They are built through the API, on the simulator or on the lab.
import { expect } from 'vitest';
import type { Backend } from '../providers/openstack/support/backend.ts';
import type { ClusterBuilder } from '../providers/openstack/support/cluster-builder.ts';
import { judge } from '../providers/openstack/support/judge.ts';
import { setStage } from '../providers/openstack/support/play.ts';
import { A, B, type Stage } from '../providers/openstack/support/scenario.ts';
import type { Session } from '../providers/openstack/support/session.ts';
import { command, expectExit } from '../prune/support.ts';
import { buildPlainProject, buildStack } from './projects.ts';

interface Scene {
  flags: string[];
  build(stage: Stage, backend: Backend): Promise<unknown>;
  /** By default the project's member purges it. */
  logIn?(backend: Backend): Promise<Session>;
}

const EVERYTHING = ['--older-than', '0', '--data'];
const NETWORK = { type: 'OS::Neutron::Net' };
const VOLUME = { type: 'OS::Cinder::Volume', properties: { size: 1 } };

async function shareNetwork(owner: ClusterBuilder, network: { id: string }, { session }: ClusterBuilder) {
  const policy = {
    object_type: 'network',
    object_id: network.id,
    action: 'access_as_shared',
    target_tenant: session.projectId,
  };
  await owner.session.call('network', 'POST', '/rbac-policies', { rbac_policy: policy });
}

async function shareImage(owner: ClusterBuilder, name: string, { session }: ClusterBuilder) {
  const image = await owner.bootableImage(name);
  await owner.session.call('image', 'POST', `/images/${image.id}/members`, { member: session.projectId });
  return image;
}

/** Each project shares a network and an image with the other, and runs a server on what it has been given. */
async function buildNeighbours({ gone, kept, elsewhere }: Stage) {
  const other = await elsewhere();
  await Promise.all([buildStack(gone, 'web'), buildStack(other, 'web'), gone.volume('data'), other.volume('data')]);
  await Promise.all([gone.container('uploads'), gone.container('artifacts'), other.router('without-ports')]);
  // A container's id is its name, so the judge sees only this later one. The second purge would find the other.
  await other.container('artifacts', {}, ['one', 'two']);
  for (const [owner, user] of [
    [kept, other],
    [other, gone],
  ]) {
    const network = await owner.network('common');
    await shareNetwork(owner, network, user);
    const image = await shareImage(owner, 'golden', user);
    await user.server('guest', [await user.port('guest', network)], { imageRef: image.id });
  }
  await shareImage(kept, 'not-used-yet', other);
}

export const SCENES: Record<string, Scene> = {
  'whole-project': {
    flags: EVERYTHING,
    async build({ gone }) {
      const [web, db] = await Promise.all([buildStack(gone, 'web', 4), buildStack(gone, 'db', 2)]);
      await gone.trunk('vlans', await gone.port('vlans', web.network), {
        subports: [await gone.port('vlan-100', db.network)],
      });
      await gone.floatingIp((await gone.loadBalancer('front', web.network)).vipPort);
      const volume = await gone.volume('db-data');
      await gone.attach(volume, db.servers[0]);
      await Promise.all([
        gone.snapshot('nightly', volume),
        gone.share('uploads'),
        gone.image('golden'),
        gone.container('artifacts', {}, ['a', 'b']),
        gone.serverGroup('web'),
        gone.secret('token'),
      ]);
    },
  },
  'plain-project': { flags: EVERYTHING, build: ({ gone }) => buildPlainProject(gone) },
  'a member purges a project that shares a network and an image with another': {
    flags: EVERYTHING,
    build: buildNeighbours,
  },
  'an admin purges a project that shares a network and an image with another': {
    flags: EVERYTHING,
    build: buildNeighbours,
    logIn: (backend) => backend.admin(),
  },
  'without --data, servers are deleted with their root volumes and all data is kept': {
    flags: ['--older-than', '0'],
    async build({ gone, kept }) {
      await gone.server('deleted-with-it', [], { rootVolume: 'new' });
      const server = await gone.server('outlives-it', [], { rootVolume: 'new', keepRoot: true });
      await gone.attach(kept.claim(await kept.volume('data'), { status: 'available' }), server);
      const precious = kept.claim(await kept.volume('precious', { bootable: true }), { status: 'available' });
      await gone.server('boots-from-a-named-volume', [], { rootVolume: precious, keepRoot: true });
      await Promise.all([kept.container('artifacts'), kept.share('uploads'), kept.secret('token')]);
    },
  },
  'kept resources keep what they need, a running cluster is skipped, and a dead one is deleted': {
    flags: EVERYTHING,
    async build({ gone, kept }) {
      const pet = await buildStack(kept, 'pet');
      await kept.session.call('compute', 'PUT', `/servers/${pet.servers[0].id}/tags/shiftstack-prune=keep`);
      await buildStack(gone, 'cattle');
      await kept.cluster(B, { masters: 1, workers: 0 });
      // The dead cluster was installed on a network that nothing else uses.
      const borrowed = await gone.network('borrowed');
      await gone.port(`${A}-api-port`, borrowed, { tags: [`openshiftClusterID=${A}`] });
      await gone.clusterNetwork(A);
      await gone.persistentVolume(A);
    },
  },
  'stacks, zones, VPNs, share networks and volume groups are deleted, and what belongs to the user is kept': {
    flags: EVERYTHING,
    async build({ gone, kept }) {
      const [network, zone, group] = await Promise.all([
        gone.routedNetwork('web'),
        gone.zone(),
        gone.volumeGroup('db'),
      ]);
      await gone.record(zone, 'www', 'A', [(await gone.floatingIp()).floating_ip_address]);
      await gone.vpnService('office', network.router);
      await gone.vpnEndpointGroup('local', 'subnet', [network.subnet.id]);
      await gone.shareNetwork('nfs', [network]);
      await gone.volume('db', group.member);
      await gone.stack('app', { net: NETWORK, data: VOLUME });
      await kept.stack('retains', { net: NETWORK, data: { ...VOLUME, deletion_policy: 'Retain' } });
      await kept.transfer('gift', await kept.volume('gift'));
      await gone.clusterNetwork(A);
      await Promise.all([kept.keyPair('laptop'), kept.credential('ci', { description: `cloudreap-cluster=${A}` })]);
    },
  },
  'without --data, a zone keeps its addresses, and a volume keeps its stack and its group': {
    flags: ['--older-than', '0'],
    async build({ gone, kept }) {
      const zone = await kept.zone();
      await kept.record(zone, 'www', 'A', [(await kept.floatingIp()).floating_ip_address]);
      // Neutron publishes this record, which does not keep its address.
      await gone.floatingIp(undefined, { dns_name: 'job', dns_domain: zone.name });
      await gone.published(zone, 'job');
      await kept.stack('with-data', { net: NETWORK, data: VOLUME });
      await kept.volume('db', (await kept.volumeGroup('db')).member);
      await Promise.all([gone.floatingIp(), gone.stack('without-data', { net: NETWORK }), gone.volumeGroup('empty')]);
    },
  },
};

export async function expectScene({ flags, build, logIn }: Scene, backend: Backend) {
  const { stage, fates, look } = setStage(backend);
  await build(stage, backend);
  const user = (await logIn?.(backend)) ?? backend.member;
  const io = { env: user.env(backend.authUrl), providers: [backend.provider] };
  const run = (...more: string[]) =>
    command(['purge', '--project', backend.member.credentials.project, ...flags, ...more], io);
  const countWrites = () => backend.front.log.filter(({ write }) => write).length;
  const listKeys = ({ report }, ...states: string[]) =>
    report.resources.flatMap(({ key, state }) => (states.includes(state) ? key : [])).sort();
  const before = await look();

  const plan = await run('--dry-run');
  expectExit(plan, 0);
  expect(countWrites()).toBe(0);
  const result = await run('--yes');
  expectExit(result, 0);
  expect(judge(fates, before, await look())).toEqual([]);
  expect(listKeys(result, 'deleted', 'detached')).toEqual(listKeys(plan, 'planned'));

  const writes = countWrites();
  expect((await run('--yes')).report).toMatchObject({ outcome: 'nothing-found', exitCode: 0 });
  expect(countWrites()).toBe(writes);
}
