import { it } from 'vitest';
import { seedCluster } from '../../simulators/vsphere/seed.ts';
import { startSimulated } from '../providers/vsphere/site.ts';
import { MINE } from './scenes.ts';
import { expectExtensionCanBeTakenBack } from './shorten-scenes.ts';

it.each(['a whole cluster', 'only a volume'])('an extension of %s on vSphere can be taken back', async (what) => {
  const { seeder, env } = await startSimulated();
  if (what === 'only a volume') seeder.volume(`pvc-${MINE}`, { clusters: [MINE] });
  else await seedCluster(seeder, MINE, { vms: 3, volumes: 1 });
  await expectExtensionCanBeTakenBack({ io: { env }, target: { provider: 'vsphere' }, flags: [] });
});
