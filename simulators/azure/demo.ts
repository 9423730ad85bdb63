import type { Demo } from '../../src/cli/io.ts';
import { AzureCloud } from './cloud.ts';
import { addCluster, addLeakedParts } from './cluster.ts';
import { addRoleAssignment, Group } from './parts.ts';
import { serveAzure } from './serve.ts';

const HOUR_MS = 3_600_000;
const DEAD = 'ci-4127-x7k2p';
const LIVE = 'prod-9fz4w';

export async function startDemo(): Promise<Demo> {
  const cloud = new AzureCloud({ deleteMs: { virtualmachines: 600, resourcegroups: 300, '*': 100 }, pageSize: 50 });
  const common = new Group(cloud, 'common-dns', undefined, Date.now() - 9000 * HOUR_MS);
  const zone = common.zone('example.com');
  common.record(zone, 'www', '192.0.2.80');
  common.disk('old-backup');
  const live = addCluster(cloud, { id: LIVE, zone, createdAt: Date.now() - 2000 * HOUR_MS });
  addLeakedParts(live, `${LIVE}-worker-centralus1-b7x2k`);
  const dead = addCluster(cloud, { id: DEAD, zone, createdAt: Date.now() - 75 * HOUR_MS });
  addRoleAssignment(cloud, common.id, `principal-${DEAD}`);
  for (const { id } of [...dead.masters, ...dead.workers]) Object.assign(cloud.get(id) ?? {}, { stopped: true });
  const served = await serveAzure(cloud);
  return {
    story: `A CI job left the cluster ${DEAD} behind. It shares a DNS zone with ${LIVE}, which is in use.`,
    cluster: DEAD,
    env: served.env,
    flags: served.flags,
    close: () => served.close(),
  };
}
