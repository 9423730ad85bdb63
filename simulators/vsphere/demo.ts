import { X509Certificate } from 'node:crypto';
import type { Demo } from '../../src/cli/io.ts';
import { makeCertificate } from '../shared/certificate.ts';
import { Front, listen } from '../shared/server.ts';
import { seedCluster } from './seed.ts';
import { govcEnv, SimulatedVCenter } from './simulator.ts';

const DEAD = 'ci-4711-x7k2p';
const LIVE = 'prod-9qzvt';
const daysAgo = (days: number): string => new Date(Date.now() - days * 86_400_000).toISOString();

export async function startDemo(): Promise<Demo> {
  const taskMs = { powerOff: 150, destroyVm: 300, reconfigure: 100, deleteVolume: 200 };
  const simulator = new SimulatedVCenter({ taskMs });
  const { state } = simulator;
  const live = await seedCluster(state, LIVE, { vms: 5, volumes: 1, createdAt: daysAgo(140) });
  state.attachVolume(live.vms[3] as string, live.volumes[0] as string);
  state.attachTag(
    live.tag,
    state.vm(`${LIVE}-worker-0-b7x2k`, { folder: live.folder, power: 'poweredOff', createdAt: daysAgo(60) }),
  );

  const createdAt = daysAgo(9);
  const dead = await seedCluster(state, DEAD, { vms: 4, volumes: 1, power: 'poweredOff', createdAt });
  const worker = dead.vms[3] as string;
  const volume = dead.volumes[0] as string;
  state.vm(`${DEAD}-worker-0-m4xq8`, { folder: dead.folder, power: 'poweredOff', createdAt });
  state.attachVolume(worker, volume);
  state.volumeSnapshot('snapshot-nightly', volume);
  state.attachDisk(worker, '[LocalDS_0] finance/ledger.vmdk');
  state.rule(`${DEAD}-zone1`, state.vmGroup(`${DEAD}-zone1`, dead.vms));
  for (const { tag } of [live, dead]) state.attachTag(tag, state.datastore);
  state.vm('old-jump-host', { power: 'poweredOff', createdAt: daysAgo(400) });

  const certificate = makeCertificate();
  const server = await listen(new Front(simulator), certificate);
  return {
    story: `A CI job left the cluster ${DEAD} behind in a vCenter, beside ${LIVE}, which is in use.`,
    cluster: DEAD,
    env: govcEnv(server.url),
    flags: ['--provider', 'vsphere', '--vcenter-thumbprint', new X509Certificate(certificate.cert).fingerprint256],
    close: () => server.close(),
  };
}
