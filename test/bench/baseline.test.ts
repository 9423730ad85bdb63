import { expect, test } from 'vitest';
import { deleteKindByKind } from '../../bench/baseline.ts';
import { large, setUp, typical } from '../../bench/trials.ts';
import { simulatedBackend } from '../providers/openstack/support/backend.ts';
import { onVirtualClock } from '../support/virtual-clock.ts';

// The limits on requests are reckoned from these counts, so the cloud's own ports must not be among them.
test.each([
  { trial: typical, trunkRule: 'ovn', resources: 37 },
  { trial: typical, trunkRule: 'ovs', resources: 37 },
  { trial: large, trunkRule: 'ovn', resources: 421 },
] as const)('the baseline removes the $resources resources of $trial.name on $trunkRule', async (row) => {
  await onVirtualClock(async () => {
    const backend = await simulatedBackend({ trunkRule: row.trunkRule });
    const { doomed, check } = await setUp(row.trial, backend);
    expect(doomed).toHaveLength(row.resources);
    await expect(check()).rejects.toThrow('leaked');
    await deleteKindByKind(backend.member, doomed);
    await check();
  });
});
