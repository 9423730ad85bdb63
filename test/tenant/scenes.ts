// What a platform team does on each cloud: remove a tagged stack, clear dead clusters, and audit several projects.
import { expect } from 'vitest';
import { vsphere } from '../../providers/vsphere/entry.ts';
import { AzureCloud } from '../../simulators/azure/cloud.ts';
import { addCluster } from '../../simulators/azure/cluster.ts';
import { Group, owned, ref } from '../../simulators/azure/parts.ts';
import { Front } from '../../simulators/shared/server.ts';
import { seedCluster } from '../../simulators/vsphere/seed.ts';
import { govcEnv, SimulatedVCenter } from '../../simulators/vsphere/simulator.ts';
import { azureAt, ENV, FLAGS } from '../providers/azure/in-memory.ts';
import type { Backend } from '../providers/openstack/support/backend.ts';
import { ClusterBuilder, installerFields } from '../providers/openstack/support/cluster-builder.ts';
import { inventory } from '../providers/openstack/support/inventory.ts';
import type { Session } from '../providers/openstack/support/session.ts';
import { command, expectExit } from '../prune/support.ts';
import { inProcess } from '../support/in-process.ts';
import { subscriptions } from './subscriptions.ts';

const [DEAD, ALSO_DEAD, RUNNING, UNRELATED] = ['ci-a-x7k2p', 'ci-b-m4n5q', 'ci-c-9fz4w', 'prod-d-b2c4d'];

interface Place {
  run(...argv: string[]): ReturnType<typeof command>;
  ids(): string[] | Promise<string[]>;
}

/** What `make` adds to the place. */
async function madeBy({ ids }: Place, make: () => unknown) {
  const before = new Set(await ids());
  await make();
  return (await ids()).filter((id) => !before.has(id)).sort();
}

/** Runs a destroy that has to succeed, and says what went. */
async function destroy({ run, ids }: Place, ...flags: string[]) {
  const before = await ids();
  const result = await run('destroy', ...flags);
  expectExit(result, 0);
  const after = new Set(await ids());
  return { ...result, went: before.filter((id) => !after.has(id)).sort() };
}

async function expectStackGoes(place: Place, stack: (name: string) => unknown) {
  await stack('review-41');
  const doomed = await madeBy(place, () => stack('review-4'));
  expect(doomed.length).toBeGreaterThan(2);
  expect((await destroy(place, '--tag', 'stack=review', '--yes')).went).toEqual([]);
  expect((await destroy(place, '--tag', 'stack=review-4', '--tag', 'team=search', '--yes')).went).toEqual([]);
  expect((await destroy(place, '--tag', 'stack=review-4', '--dry-run')).went).toEqual([]);
  const { went, report } = await destroy(place, '--tag', 'stack=review-4', '--yes');
  expect(went).toEqual(doomed);
  expect(report).toMatchObject({ outcome: 'destroyed', tags: ['stack=review-4'] });
}

async function expectDeadOnesGo(place: Place, cluster: (id: string, isRunning: boolean) => unknown) {
  await cluster(RUNNING, true);
  await cluster(UNRELATED, false);
  const doomed = await madeBy(place, async () => [await cluster(DEAD, false), await cluster(ALSO_DEAD, false)]);
  const select = ['--select', 'ci-*', '--state', 'stopped,remains', '--yes'];
  expect((await destroy(place, ...select)).went).toEqual([]);
  const { went, report } = await destroy(place, ...select, '--older-than', '0');
  expect(went).toEqual(doomed);
  expect(report.clusters).toMatchObject([DEAD, ALSO_DEAD].map((id) => ({ id, outcome: 'destroyed' })));
  expect(report.passedOver).toMatchObject([{ id: RUNNING, state: 'running' }]);
}

function inProject({ provider, authUrl }: Backend, user: Session, ...seen: Session[]): Place {
  return {
    run: (...argv) => command(argv, { env: user.env(authUrl), providers: [provider] }),
    // Neutron and Octavia make and remove these when they please.
    ids: async () =>
      [...(await inventory(...seen)).values()].flatMap(({ id, device_owner: owner, name = '' }) =>
        owner?.startsWith('network:') || /^(default$|octavia-lb-vrrp|lb-[0-9a-f])/.test(name) ? [] : id,
      ),
  };
}

async function taggedStack(backend: Backend) {
  const make = new ClusterBuilder(backend.member, backend.fixtures);
  await expectStackGoes(inProject(backend, backend.member, backend.member), async (name) => {
    const [tags, metadata] = [[`stack=${name}`, 'team=shop'], { stack: name }];
    const network = await make.routedNetwork(name, { tags });
    const port = await make.port(name, network, { tags, groups: [await make.securityGroup(name, { tags })] });
    await make.floatingIp(port, { tags });
    // Nova makes the second port and the root volume, and tags neither.
    const server = await make.server(name, [port], { metadata, rootVolume: 'new', extraNetworks: [network] });
    await make.attach(await make.volume(name, { metadata }), server);
    await make.image(name, { tags });
    await make.container(name, { Stack: name });
  });
}

async function deadClusters(backend: Backend) {
  const make = new ClusterBuilder(backend.member, backend.fixtures);
  await expectDeadOnesGo(inProject(backend, backend.member, backend.member), async (id, isRunning) => {
    const network = await make.clusterNetwork(id);
    await make.port(`${id}-api-port`, network, installerFields(id));
    await make.persistentVolume(id);
    if (isRunning) await make.machine(id, `${id}-master-0`, network);
  });
}

async function twoProjects(backend: Backend) {
  const [{ member, fixtures }, neighbour, admin] = [backend, await backend.neighbour(), await backend.admin()];
  await backend.joinProject(neighbour);
  const projects = [member, neighbour];
  const [asMember, asAdmin] = [member, admin].map((user) => inProject(backend, user, ...projects));
  const made: string[][] = [];
  for (const session of projects) {
    const make = new ClusterBuilder(session, fixtures);
    made.push(
      await madeBy(asMember, async () => {
        const network = await make.network(`${DEAD}-openshift`, installerFields(DEAD));
        await make.persistentVolume(DEAD);
        await make.image(`${DEAD}-rhcos`, { tags: installerFields(DEAD).tags });
        if (session === member) return;
        await make.machine(DEAD, `${DEAD}-master-0`, network, { group: await make.serverGroup(`${DEAD}-master`) });
        await make.persistentShare(DEAD);
      }),
    );
  }

  // Swift shows another project's account only to a reseller.
  const noSwift = ['--skip', 'object-store'];
  const named = projects.flatMap(({ credentials }) => ['--project', credentials.project]);
  for (const place of [asMember, asAdmin]) {
    for (const flags of [['--all-projects'], named]) {
      const result = await place.run('audit', ...flags, ...(place === asAdmin ? noSwift : []));
      // The lab's other projects come and go meanwhile, so only these two have to be whole.
      expect(result.report.type, result.stderr).toBe('audit');
      const { targets, clusters, quotas } = result.report;
      const seen = projects.map(({ projectId }) => {
        const { key, totals } = targets.find(({ id }) => id?.startsWith(projectId));
        expect(totals.gaps).toBe(0);
        const [cluster, ...others] = clusters.filter(({ target }) => target === key);
        const ids = cluster.resources.flatMap(({ id, state }) => (state === 'stays' ? [] : id)).sort();
        const { used, freeable } = quotas.find(({ target, name }) => target === key && name === 'networks') ?? {};
        return { state: cluster.state, ids, others, networks: [used, freeable] };
      });
      expect(seen, flags.join(' ')).toEqual([
        { state: 'remains', ids: made[0], others: [], networks: [1, 1] },
        { state: 'running', ids: made[1], others: [], networks: [1, 0] },
      ]);
    }
  }

  expect(
    (await destroy(asAdmin, '--select', 'ci-*', '--state', 'running,remains', '--older-than', '0', '--yes')).went,
  ).toEqual(made[0]);
  const there = ['--project', neighbour.credentials.project, ...noSwift];
  expect((await destroy(asAdmin, '--cluster-id', DEAD, ...there, '--yes')).went).toEqual(made[1]);
}

export const ON_OPENSTACK = {
  'a tagged stack goes beside one whose tag starts the same way': taggedStack,
  'dead clusters go in one run beside a running one that the pattern fits': deadClusters,
  'a member and an admin each audit two projects, and a destroy stays in one': twoProjects,
};

function onAzure() {
  const cloud = new AzureCloud();
  const io = { env: ENV, providers: [azureAt(new Front(cloud))] };
  const run = (...argv: string[]) => command([...argv, '--provider', 'azure', ...FLAGS], io);
  return { cloud, run, ids: () => [...cloud.snapshot().keys()] };
}

export const ON_AZURE = {
  async 'a tagged stack goes beside one whose tag starts the same way'() {
    const place = onAzure();
    const common = new Group(place.cloud, 'common');
    await expectStackGoes(place, (name) => {
      const tags = { Stack: name, team: 'shop' };
      const group = new Group(place.cloud, name, tags);
      const subnet = group.child(group.add('Network/virtualNetworks/net', tags), 'subnets/web');
      const address = group.add('Network/publicIPAddresses/web', tags);
      const pool = group.balancer('web', tags, [{ publicIPAddress: ref(address) }]);
      group.machine('web', { tags, subnet, pools: [pool] });
      common.machine(`${name}-batch`, { tags, partTags: {}, subnet, deleteOption: 'Delete' });
    });
  },
  async 'dead clusters go in one run beside a running one that the pattern fits'() {
    const place = onAzure();
    await expectDeadOnesGo(place, (id, isRunning) => {
      const { masters, workers } = addCluster(place.cloud, { id, workers: 1 });
      for (const machine of [...masters, ...workers]) place.cloud.get(machine.id).stopped = !isRunning;
    });
  },
  async 'one command audits two subscriptions, and a destroy stays in one'() {
    const { all, io, flags } = subscriptions('ci', 'staging');
    for (const { cloud } of all)
      new Group(cloud, `${DEAD}-rg`, owned(DEAD), Date.now() - 86_400_000).add(
        'Network/publicIPAddresses/api',
        owned(DEAD),
      );
    for (const which of [['--all-subscriptions'], all.flatMap(({ id }) => ['--subscription', id])]) {
      const result = await command(['audit', ...flags, ...which], io);
      expectExit(result, 0);
      const { totals, clusters, quotas } = result.report;
      expect(totals).toMatchObject({ clusters: 2, leaks: 4 });
      expect(clusters.map(({ command: line }) => /--subscription (\S+)/.exec(line)[1])).toEqual(
        all.map(({ id }) => id),
      );
      expect(quotas.filter(({ name }) => name === 'public IPs')).toMatchObject(
        all.map(() => ({ region: 'centralus', used: 1, leaks: 1, freeable: 1 })),
      );
    }
    expectExit(await command(['destroy', ...flags, '--select', '*', '--all-subscriptions', '--yes'], io), 2);
    expectExit(await command(['destroy', ...flags, '--select', '*', '--subscription', all[1].id, '--yes'], io), 0);
    expect(all.map(({ cloud }) => cloud.snapshot().size)).toEqual([2, 0]);
  },
};

function onVsphere() {
  const simulator = new SimulatedVCenter();
  const { state } = simulator;
  const io = { env: govcEnv('https://vc.test'), providers: [inProcess(vsphere, new Front(simulator))] };
  return { state, run: (...argv: string[]) => command(argv, io), ids: () => [...state.snapshot().keys()] };
}

export const ON_VSPHERE = {
  async 'a tagged stack goes beside one whose tag starts the same way'() {
    const place = onVsphere();
    const { state } = place;
    // The tags are the user's, and stay.
    const category = state.category('stack');
    const tags = Object.fromEntries(['review-4', 'review-41'].map((name) => [name, state.tag(name, category)]));
    await expectStackGoes(place, (name) => {
      const folder = state.folder(name);
      for (const object of [folder, state.vm(`${name}-web`, { folder }), state.vm(`${name}-db`)])
        state.attachTag(tags[name], object);
    });
  },
  async 'dead clusters go in one run beside a running one that the pattern fits'() {
    const place = onVsphere();
    await expectDeadOnesGo(place, (id, isRunning) =>
      seedCluster(place.state, id, { power: isRunning ? 'poweredOn' : 'poweredOff' }),
    );
  },
};
