import { expect, it } from 'vitest';
import { expectExit } from '../prune/support.ts';
import { A, B, tenant } from '../tenant/support.ts';

it('passes over an install that made its network a minute ago, and has no machines yet', async () => {
  const { dead, seedIn, run, exist } = tenant();
  const installing = dead(A, seedIn('demo', 60_000));
  const leftovers = dead(B);
  const result = await run(['destroy', '--select', 'ci-*', '--yes']);
  expect(exist(installing.network, leftovers.network)).toEqual([true, false]);
  expect(result.report.passedOver).toMatchObject([{ id: A }]);
  expectExit(result, 0);
});
