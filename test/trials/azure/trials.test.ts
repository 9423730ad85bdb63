import { expect, it } from 'vitest';
import { CASES } from './cases.ts';
import { judge } from './judge.ts';
import { VARIANTS } from './variants.ts';

it.each(Object.entries({ ...CASES, ...VARIANTS }))('%s', async (_name, trial) => {
  expect(await judge(trial)).toEqual([]);
});
