// An owner's mark has to hold in a run that cannot see all of the cluster.
import { describe, expect, it } from 'vitest';
import { AzureCloud } from '../../simulators/azure/cloud.ts';
import { addCluster } from '../../simulators/azure/cluster.ts';
import { Group, owned } from '../../simulators/azure/parts.ts';
import { seedPersistentVolume, seedRegistry } from '../../simulators/openstack/producers.ts';
import { Front, json } from '../../simulators/shared/server.ts';
import { azureAt, ENV, FLAGS } from '../providers/azure/in-memory.ts';
import { command, expectExit } from '../prune/support.ts';
import { A, tenant } from '../tenant/support.ts';

type Tenant = ReturnType<typeof tenant>;

const tags = () => ({ tags: [`openshiftClusterID=${A}`] });
const DESTROY = ['destroy', '--cluster-id', A, '--yes'];
const bearsMark = (thing: object) => JSON.stringify(thing).includes('cloudreap-');

/** Each also has a volume and a registry. */
const SHAPES: Record<string, (site: Tenant) => unknown> = {
  'a whole cluster': ({ running }) => running(A),
  'a cluster with no server': ({ dead }) => dead(A),
  'a lone server': ({ seed }) => seed.server({ name: `${A}-master-0`, metadata: { openshiftClusterID: A } }),
  'remains with no network': ({ seed }) => [seed.securityGroup(tags()), seed.image(tags())],
  'data alone': () => {},
};

function withData(shape: string) {
  const site = tenant();
  SHAPES[shape](site);
  return { ...site, volume: seedPersistentVolume(site.seed, A, 'pvc-1'), registry: seedRegistry(site.seed, A, 1) };
}

describe.each(Object.keys(SHAPES))('keep holds for %s', (shape) => {
  async function kept() {
    const site = withData(shape);
    expectExit(await site.run(['keep', A]), 0);
    site.front.log.length = 0;
    return site;
  }

  it('whichever service is skipped', async () => {
    const { run, writes } = await kept();
    for (const service of ['compute', 'network', 'volume', 'image', 'object-store']) {
      expectExit(await run([...DESTROY, '--skip', service]), 0);
      expect(writes(), service).toEqual([]);
    }
  });

  it('whichever read fails', async () => {
    const { run, front, writes } = await kept();
    await run(DESTROY);
    const paths = new Set(front.log.flatMap(({ service, url }) => (service === 'identity' ? [] : url.pathname)));
    expect(paths.size).toBeGreaterThan(10);
    for (const path of paths) {
      front.middleware.push(async ({ url }, next) => (url.pathname === path ? json(403, {}) : next()));
      await run(DESTROY);
      expect(writes(), path).toEqual([]);
      front.middleware.pop();
    }
  });
});

it.each(['a whole cluster', 'remains'])('keep holds on Azure for %s, whatever is skipped or fails', async (what) => {
  const cloud = new AzureCloud();
  if (what === 'remains') new Group(cloud, `${A}-rg`, owned(A));
  else addCluster(cloud, { id: A, workers: 0 });
  new Group(cloud, 'common').disk('pvc-1', owned(A));
  const front = new Front(cloud);
  const run = (argv: string[]) => command([...argv, ...FLAGS], { env: ENV, providers: [azureAt(front)] });
  const planned = async (...flags: string[]) => {
    const { resources = [] } = (await run(['destroy', '--cluster-id', A, '--dry-run', ...flags])).report;
    return resources.filter(({ state }) => state === 'planned').map(({ key }) => key);
  };
  expect(await planned()).not.toEqual([]);
  expect((await run(['keep', A])).report).toMatchObject({ outcome: 'done', notes: [] });
  for (const service of Object.keys((await azureAt(front).load()).services))
    expect(await planned('--skip', service), service).toEqual([]);
  for (const path of new Set(front.log.flatMap(({ method, url }) => (method === 'GET' ? url.pathname : [])))) {
    front.middleware.push(async ({ url }, next) => (url.pathname === path ? json(403, {}) : next()));
    expect(await planned(), path).toEqual([]);
    front.middleware.pop();
  }
});

it('an extension holds in a sweep that skips volumes', async () => {
  const { run, seed, config, exist } = tenant();
  const group = seed.securityGroup(tags());
  for (const name of ['pvc-1', 'pvc-2', 'pvc-3']) seedPersistentVolume(seed, A, name);
  await run(['extend', A, '--for', '2d']);
  const flags = config({ target: { skip: ['volume'], sweep: { select: ['ci-*'], ttl: '8h', grace: 0 } } });
  for (let pass = 0; pass < 2; pass++) expectExit(await run(['sweep', ...flags]), 0);
  expect(exist(group)).toEqual([true]);
});

describe('the bearers', () => {
  it('are no data while servers and a network bear the mark, since backups would copy it', async () => {
    const { run } = withData('a whole cluster');
    expect((await run(['keep', A])).report.resources.map(({ kind }) => kind)).toEqual(['network', 'server']);
  });

  it('are no data for servers on a borrowed network either', async () => {
    const { run, seed } = withData('a lone server');
    seed.securityGroup(tags());
    expect((await run(['keep', A])).report.resources.map(({ kind }) => kind)).toEqual(['security-group', 'server']);
  });

  it('are made up by a second run, and all freed by unkeep', async () => {
    const { run, dead, volume } = withData('data alone');
    const { network } = dead(A);
    network.tags.push('cloudreap-keep=whole-cluster');
    expect([(await run(['keep', A])).report.outcome, bearsMark(volume)]).toEqual(['done', true]);
    expect((await run(['keep', A])).report).toMatchObject({ outcome: 'unchanged', resources: [], notes: [] });
    expectExit(await run(['unkeep', A]), 0);
    expect([network, volume].map(bearsMark)).toEqual([false, false]);
  });

  it('keep a later time than the one asked for', async () => {
    const { run, volume, registry } = withData('data alone');
    volume.metadata['cloudreap-not-before'] = '2033-01-31T00:00:00Z';
    expect((await run(['extend', A, '--for', '2d'])).report.notBefore).toBe('2033-01-31T00:00:00Z');
    expect(bearsMark(registry.metadata)).toBe(true);
  });

  it('are said to be too few where a kind refuses', async () => {
    const { run, front } = withData('a cluster with no server');
    front.middleware.push(async ({ write, url }, next) =>
      write && url.pathname.includes('/volumes/') ? json(403, {}) : next(),
    );
    const notes = [expect.stringContaining('no volume has the tag')];
    for (const outcome of ['done', 'unchanged'])
      expect((await run(['keep', A])).report).toMatchObject({ outcome, exitCode: 0, notes });
  });
});
