import { describe, expect, it } from 'vitest';
import { seedCluster, seedPersistentVolume, seedRegistry } from '../../simulators/openstack/producers.ts';
import { json } from '../../simulators/shared/server.ts';
import { formatNotice } from '../../src/sweeper/notice-text.ts';
import { ID, openProject, SMALL } from './openstack-project.ts';

const DRY_RUN = ['destroy', '--cluster-id', ID, '--dry-run'];
const SKIP = ['--skip', 'block-storage'];

function withVolume() {
  const project = openProject();
  seedCluster(project.seed, ID, SMALL);
  seedPersistentVolume(project.seed, ID, 'pvc-orders', 100);
  return project;
}

describe('a plan that could not list volumes', () => {
  it.each(['text', 'markdown', 'html'])('says in %s that the loss of data is unknown', async (format) => {
    const { run, front } = withVolume();
    const skipped = await run([...DRY_RUN, ...SKIP, '--format', format]);
    front.middleware.push(async (exchange, next) => (exchange.service === 'block-storage' ? json(403, {}) : next()));
    const refused = await run([...DRY_RUN, '--format', format]);
    for (const { stdout } of [skipped, refused]) {
      expect(stdout).toContain('Data that would be lost: unknown (could not list ');
      expect(stdout).not.toContain('No data');
    }
  });

  it('does not give the data that it did see as all of it', async () => {
    const { run, seed } = withVolume();
    seedRegistry(seed, ID, 1);
    expect((await run([...DRY_RUN, ...SKIP])).stdout).toContain('and possibly more (could not list block-storage).');
  });

  it("says so in a sweep's notice", async () => {
    const { runJson, withConfig } = withVolume();
    const config = withConfig({}, { skip: ['block-storage'], sweep: { select: ['ci-*'], ttl: '8h' } });
    const { report } = await runJson(['sweep', ...config]);
    const text = formatNotice(
      { event: 'marked', target: report.targets[0], clusters: report.clusters } as never,
      {},
      'webhook',
    );
    expect(text).toContain('Data that will be lost: unknown (could not list block-storage)');
  });
});

it('a plan that listed everything and has no data says so', async () => {
  const { run, seed } = openProject();
  seed.securityGroup({ name: 'web', tags: ['stack=review-41'] });
  expect((await run(['destroy', '--tag', 'stack=review-41', '--dry-run'])).stdout).toContain('No data would be lost');
});
