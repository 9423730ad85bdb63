import { expect, it } from 'vitest';
import { expectExit } from '../prune/support.ts';
import { tenant } from '../tenant/support.ts';

/** Sweeps, under the default limits, a target that has one overdue cluster in each of that many projects. */
async function sweepProjects(count: number) {
  const { cloud, seedIn, config, run, as, exist } = tenant({ resellerAdmin: true });
  const servers = Array.from({ length: count }, (_, index) => {
    const id = `ci-${index}-x7k2p`;
    cloud.keystone.addProject(`p${index}`);
    return seedIn(`p${index}`).server({ name: `${id}-master-0`, metadata: { openshiftClusterID: id } });
  });
  const flags = config({ target: { allProjects: true, rate: 1000, sweep: { select: ['ci-*'], ttl: '8h', grace: 0 } } });
  await run(['sweep', ...flags], as('admin'));
  const result = await run(['sweep', ...flags], as('admin'));
  return { result, left: exist(...servers).filter(Boolean).length };
}

it('refuses a pass that would destroy one cluster in each of eleven projects', async () => {
  const { result, left } = await sweepProjects(11);
  expect(left).toBe(11);
  expectExit(result, 3);
});

it('destroys one cluster in each of ten projects, which is the limit', async () => {
  const { result, left } = await sweepProjects(10);
  expect(left).toBe(0);
  expectExit(result, 0);
});
