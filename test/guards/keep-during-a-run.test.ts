import { expect, it } from 'vitest';
import { seedCluster, seedPersistentVolume, seedRegistry } from '../../simulators/openstack/producers.ts';
import { expectExit } from '../prune/support.ts';
import { afterScans } from '../support/after-scans.ts';
import { A, tenant } from '../tenant/support.ts';

/** Runs `destroy --select` on a hibernating cluster. The owner's command, if any, ends right after the first scan. */
async function destroyDuring(ownerCommand?: string[]) {
  const { seed, run, as, exist } = tenant();
  const { masters, workers } = seedCluster(seed, A, { masters: 1, workers: 1, trunks: false });
  const servers = [...masters, ...workers].map(({ server }) => Object.assign(server, { status: 'SHUTOFF' }));
  const data = [seedPersistentVolume(seed, A, 'pvc-orders', 100), seedRegistry(seed, A, 3)];
  let owner: ReturnType<typeof run> | undefined;
  const providers = [afterScans(as('demo').providers[0], () => ownerCommand && (owner ??= run(ownerCommand)))];
  const argv = ['destroy', '--select', 'ci-*', '--state', 'stopped,remains', '--older-than', '8h', '--yes'];
  const result = await run(argv, { providers });
  return { result, owner: await owner, left: exist(...servers, ...data) };
}

it.each([[['keep', A]], [['extend', A, '--for', '2d']]])(
  'deletes no server and no data once %j has succeeded after the scan',
  async (ownerCommand) => {
    const { result, owner, left } = await destroyDuring(ownerCommand);
    expectExit(owner, 0);
    expect(left).toEqual([true, true, true, true]);
    expectExit(result, 3);
  },
);

it('deletes them all if the owner does nothing', async () => {
  const { result, left } = await destroyDuring();
  expect(left).toEqual([false, false, false, false]);
  expectExit(result, 0);
});
