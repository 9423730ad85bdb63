// The controllers of team1-shop and team2-shop are both named "shop", so what is marked "shop" may be either's.
import { describe, expect, it } from 'vitest';
import { capoDescription, CINDER_CLUSTER } from '../../simulators/openstack/producers.ts';
import { A, B, claim, decide } from '../core/facts.ts';
import { thing } from '../support/memory-cloud.ts';
import { openProject } from './openstack-project.ts';

const FLAGS = /--include|--alias/;

function openShops() {
  const project = openProject();
  const { seed } = project;
  const seedCluster = (id: string) => {
    const network = seed.network({ name: `k8s-clusterapi-cluster-${id}` });
    seed.subnet(network, { name: network.name, description: capoDescription(id) });
    return network;
  };
  const seedMachine = (network: { id: string }, name: string) =>
    seed.server({ name, ports: [seed.port(network, { name: `${name}-0`, description: capoDescription('shop') })] });
  const seedVolume = (name: string) => seed.volume({ name, metadata: { [CINDER_CLUSTER]: 'shop' } });
  const neighbour = seedMachine(seedCluster('team1-shop'), 'shop-md-0-x2x4z');
  return { ...project, seedCluster, seedMachine, seedVolume, neighbour, detached: seedVolume('pvc-detached') };
}

describe('data that a live neighbour may own', () => {
  it.each(
    [
      ['audit', '--format', 'json'],
      ['audit', '--format', 'html'],
      ['audit', '--cluster-id', 'team2-shop'],
      ['audit', '--cluster-id', 'team2-shop', '--format', 'csv'],
      ['destroy', '--cluster-id', 'team2-shop', '--dry-run', '--format', 'markdown'],
      ['destroy', '--cluster-id', 'team2-shop', '--yes'],
      ['explain', 'pvc-detached'],
    ].map((argv) => argv.join(' ')),
  )('is named without a flag by %s', async (line) => {
    const { run, seedCluster, exists, detached } = openShops();
    seedCluster('team2-shop');
    const { stdout, stderr } = await run(line.split(' '));
    expect(stdout).toContain('pvc-detached');
    expect((stdout + stderr).match(FLAGS)?.[0]).toBeUndefined();
    expect(exists(detached)).toBe(true);
  });

  it('is said to be possibly that neighbour', async () => {
    const { runJson, seedCluster, detached } = openShops();
    seedCluster('team2-shop');
    const { report } = await runJson(['audit', '--cluster-id', 'team2-shop']);
    const leak = report.leaks.find(({ id }) => id === detached.id);
    expect([leak.command, leak.caution]).toEqual([
      undefined,
      expect.stringContaining('team1-shop may own it and may still be in use'),
    ]);
  });

  it("keeps --alias, but not --include, from a volume on the cluster's own machine, also on a rerun", async () => {
    const { runJson, seed, seedCluster, seedMachine, seedVolume } = openShops();
    const own = seedVolume('pvc-own');
    seed.attach(own, seedMachine(seedCluster('team2-shop'), 'shop-md-0-q8r7t'));
    for (const flag of ['--dry-run', '--yes', '--yes']) {
      const { report } = await runJson(['destroy', '--cluster-id', 'team2-shop', flag]);
      expect(JSON.stringify(report).match(/--(include|alias) [\w-]+/g)).toEqual([`--include ${own.id}`]);
    }
  });

  it('gets its flags back once the neighbour has no machine', async () => {
    const { run, seedCluster } = openShops();
    seedCluster('team2-shop');
    await run(['destroy', '--cluster-id', 'team1-shop', '--yes']);
    expect((await run(['destroy', '--cluster-id', 'team2-shop', '--dry-run'])).stdout).toContain('--alias shop');
  });

  it('is not offered as an alias when the bare name is given as the id', async () => {
    const { run, seedCluster } = openShops();
    seedCluster('team2-shop');
    const { code, stdout } = await run(['destroy', '--cluster-id', 'shop', '--dry-run']);
    expect([code, FLAGS.test(stdout)]).toEqual([3, false]);
  });
});

it.each([
  ['is dead', [], true],
  ['has a stopped machine', [thing('server/theirs', { of: B, role: 'machine', running: false })], false],
  [
    'has a volume that a pod uses',
    [thing('volume/theirs', { of: B, signOfLife: { reason: 'is used', isCurrent: true } })],
    false,
  ],
])('what two clusters claim, of which the other %s', (_state, theirs, isOffered) => {
  const { entry } = decide([thing('volume/both', { claims: [claim(A), claim(B)] }), ...theirs]);
  expect(entry('volume/both').remedy).toBe(
    `remove the incorrect ownership tag${isOffered ? ', or use --include both to delete it' : ''}`,
  );
});

describe('a cluster that does not exist', () => {
  it("has no leak in a live neighbour's data", async () => {
    const { runJson } = openShops();
    const { code, report } = await runJson(['audit', '--cluster-id', 'team9-shop', '--fail-on-leaks']);
    expect([code, report.leaks]).toEqual([0, []]);
  });

  it.each(['audit', 'destroy --dry-run'])(
    'gets no command or flag from %s for what starts with its id',
    async (command) => {
      const { run, seed } = openProject();
      seed.volume({ name: 'prod-database' });
      const { stdout } = await run([...command.split(' '), '--cluster-id', 'prod', '--format', 'json']);
      expect(stdout).toContain('there is no evidence that a cluster with the id \\"prod\\" exists');
      expect(stdout).not.toMatch(/--include|--alias|cloudreap destroy/);
    },
  );
});
