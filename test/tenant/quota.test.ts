import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { seedLeakedPort } from '../../simulators/openstack/producers.ts';
import { json } from '../../simulators/shared/server.ts';
import { expectExit } from '../prune/support.ts';
import { onVirtualClock } from '../support/virtual-clock.ts';
import { A, B, tenant } from './support.ts';

/** A dead cluster's three ports, and a running one's four, of which one lacks its tag, with two orphans beside them. */
function crowded() {
  const site = tenant({ quotas: { port: 12 } });
  const seed = site.seedIn('demo', 3 * 86_400_000);
  site.dead(A, seed);
  const { network, masters } = site.running(B, seed);
  masters[0].port.tags = [];
  for (const suffix of ['b7x2k', 'c5v9m']) seedLeakedPort(seed, B, network, `${B}-worker-0-${suffix}`);
  const used = site.cloud.tables.port.all().filter(({ project_id: id }) => id === network.project_id).length;
  return { ...site, used };
}

it('says how much of a quota can be freed, and that much then is', async () => {
  const { run, text, used } = crowded();
  const ports = async () => (await run(['audit'])).report.quotas.find(({ name }) => name === 'ports');
  expect(await ports()).toMatchObject({ used, limit: 12, orphans: 2, freeable: 5 });
  expect((await text(['audit'])).stdout).toMatch(new RegExp(`USED +LIMIT +CAN BE FREED\\n +ports +${used} +12 +5\\n`));
  for (const format of ['csv', 'markdown', 'html'])
    expect((await text(['audit', '--format', format])).stdout).toMatch(/quota/i);

  expectExit(await run(['destroy', '--cluster-id', A, '--yes']), 0);
  expectExit(await run(['prune', '--yes']), 0);
  const after = await ports();
  expect(after).toMatchObject({ orphans: 0, freeable: 0 });
  expect(used - after.used).toBeGreaterThanOrEqual(5);
});

it.each([json(403, {}), { status: 200, body: '<html>' }])('only warns of a quota that answers %j', async (reply) => {
  const { run, front } = crowded();
  // It also loads the modules, which the virtual clock would take for a hang.
  expect((await run(['audit'])).report.notes).toEqual([]);
  front.middleware.push(async ({ url }, next) => (url.pathname.endsWith('/details') ? reply : next()));
  const result = await onVirtualClock(() => run(['audit']));
  expectExit(result, 0);
  expect(result.report.notes.join()).toContain('could not read the network quota');
  expect(result.report.quotas.map(({ name }) => name)).toContain('cores');
});

it('exports the same as metrics', async () => {
  const { run, config, dir, used } = crowded();
  await run(['sweep', ...config({ target: { sweep: { select: ['ci-*'] } } }), '--dry-run', '--metrics-file', 'm.prom']);
  const lines = readFileSync(join(dir, 'm.prom'), 'utf8').split('\n');
  const expected = Object.entries({ used, limit: 12, orphans: 2, freeable: 5 });
  expect(lines).toEqual(
    expect.arrayContaining(
      expected.map(([name, value]) => `cloudreap_quota_${name}{target="ci",quota="ports"} ${value}`),
    ),
  );
  expect(lines.filter((line) => line.startsWith('cloudreap_quota_limit'))).toHaveLength(1);
});
