import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { seedCluster, seedPersistentVolume } from '../../simulators/openstack/producers.ts';
import { DAY, expectExit } from '../prune/support.ts';
import { tenant } from '../tenant/support.ts';

const LISTED = 'ci-pool-x7k2p';
const EXPIRES_LATER = 'ci-later-m4n5q';
const KEPT = 'ci-kept-b2c4d';
const USER_PROVISIONED = 'ci-upi-9fz4w';
const DEAD = 'ci-dead-q8z4c';
const SPARED = [KEPT, EXPIRES_LATER, LISTED, USER_PROVISIONED];

it('destroy --select spares every cluster that a sweep with the same config spares', async () => {
  const { seed, dead, dir, config, run, exist } = tenant();
  function seedStopped(id: string) {
    const cluster = seedCluster(seed, id, { masters: 1, workers: 1, trunks: false });
    for (const { server } of [...cluster.masters, ...cluster.workers]) server.status = 'SHUTOFF';
    return cluster;
  }
  seedStopped(LISTED);
  writeFileSync(join(dir, 'live.txt'), `${LISTED}\n`);
  const nextMonth = new Date(Date.now() + 30 * DAY).toISOString().slice(0, 10);
  seedStopped(EXPIRES_LATER).network.tags.push(`cloudreap-expires=${nextMonth}`);
  seedStopped(KEPT).masters[0].server.metadata['cloudreap-keep'] = 'true';
  seed.server({ name: 'node1', ports: [seed.port(dead(USER_PROVISIONED).network, { name: 'eth0' })] });
  dead(DEAD);
  const volumes = [...SPARED, DEAD].map((id) => seedPersistentVolume(seed, id, id, 100));
  const flags = config({ target: { sweep: { select: ['ci-*'], grace: 0 } }, live: [{ file: 'live.txt' }] });

  const { report: swept } = await run(['sweep', '--dry-run', ...flags]);
  expect(swept.clusters.filter(({ state }) => state === 'would-mark').map(({ id }) => id)).toEqual([DEAD]);

  const choice = ['--select', 'ci-*', '--state', 'stopped,remains', '--older-than', '8h'];
  const result = await run(['destroy', ...choice, ...flags, '--target', 'ci', '--yes']);
  expect(volumes.filter((volume) => exist(volume)[0]).map(({ name }) => name)).toEqual(SPARED);
  expect(new Set(result.report.passedOver.map(({ id }) => id))).toEqual(new Set(SPARED));
  expectExit(result, 0);
});
