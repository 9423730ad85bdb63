// Cluster ids as arguments of destroy, prune and repair.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { seedLeakedPort } from '../../../simulators/openstack/producers.ts';
import { ID, OTHER, runningCluster } from '../../prune/support.ts';
import { A, B, C, tenant } from '../../tenant/support.ts';

function writeMetadata(dir: string, infraID: string): void {
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, 'metadata.json'), JSON.stringify({ infraID, openstack: {} }));
}

describe('destroy ID', () => {
  it.each([
    [[A], [false, true, true]],
    [
      [A, B, A],
      [false, false, true],
    ],
  ])('destroys %j, and not the cluster of the current folder', async (ids, expected) => {
    const { dead, run, exist, dir } = tenant();
    const ports = [A, B, C].map((id) => dead(id).apiPort);
    writeMetadata(dir, C);
    expect((await run(['destroy', ...ids, '--yes'])).code).toBe(0);
    expect(exist(...ports)).toEqual(expected);
  });

  it.each([
    [['cluster'], C],
    [['cluster', '--cluster-id', A], A],
    [[B, '--dir', 'install'], B],
  ])('%j plans for %s', async (words, cluster) => {
    const { run, dir } = tenant();
    writeMetadata(dir, C);
    writeMetadata(join(dir, 'install'), B);
    expect((await run(['destroy', ...words, '--dry-run'])).report.cluster).toBe(cluster);
  });
});

it.each([
  [['destroy', 'cluster', A], `leave out the word "cluster": cloudreap destroy ${A}`],
  [['destroy', A, 'cluster'], 'subcommand of openshift-install'],
  [['destroy', 'bootstrap'], 'subcommand of openshift-install'],
  [['destroy', A, '--cluster-id', C], 'cannot be combined with --cluster-id'],
  [['destroy', '--select', C, A], 'cannot be combined with --select'],
  [['destroy', '--tag', 'team=a', A], 'cannot be combined with --tag'],
  [['destroy', A, '--dir', B], `metadata.json is for ${B}`],
  [['destroy', A, C, '--dir', B], '--dir names one cluster'],
  [['destroy', A, B], `"${B}" names a file or folder`],
  [['destroy', 'clusters/absent'], 'names a file or folder'],
  [['destroy', A, '--delete-retained', 'false'], 'looks like the value of a flag'],
  [['destroy', 'ci-*'], 'pattern'],
  [['destroy', `${A},${C}`], 'list'],
  [['destroy', A, ''], 'empty'],
  [['destroy', 'kubernetes'], 'default name'],
  [['destroy', 'token: hunter2\nkind: Config'], "looks like a file's content"],
  [['prune', A, C], 'too many arguments'],
  [['prune', A, '--cluster-id', C], 'cannot be combined with --cluster-id'],
  [['prune', ''], 'empty'],
  [['repair', B], 'names a file or folder'],
])('%j is refused before any request', async (argv, words) => {
  const { text, dead, front, dir } = tenant();
  dead(A);
  writeMetadata(dir, C);
  writeMetadata(join(dir, B), B);
  const { code, stderr } = await text([...argv, '--yes']);
  expect([code, stderr, front.log]).toEqual([2, expect.stringContaining(words), []]);
  expect(stderr).not.toContain('hunter2');
});

it('prune ID and repair ID work on that cluster alone', async () => {
  const site = await runningCluster();
  const neighbour = await site.neighbour();
  const own = site.leakPort().port;
  const other = seedLeakedPort(site.seed, OTHER, neighbour.network, `${OTHER}-worker-0-b7x2k`).port;
  await site.run(['prune', ID, '--yes']);
  expect([site.exists(own), site.exists(other)]).toEqual([false, true]);
  expect((await site.run(['repair', OTHER, '--dry-run'])).report.cluster).toBe(OTHER);
});
