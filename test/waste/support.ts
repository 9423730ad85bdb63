import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { AuditReport } from '../../src/core/audit/types.ts';
import { type command, expectExit } from '../prune/support.ts';
import { scratchDir } from '../support/cli.ts';

export function writeScratch(name: string, content: string | Buffer | object) {
  const file = join(scratchDir(), name);
  writeFileSync(file, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  return file;
}

/** What a test knows of a resource from having made it. Without `cost`, the price list has no rate for it. */
export interface Made {
  id: string;
  cores?: number;
  ramMb?: number;
  diskGb?: number;
  floatingIps?: number;
  loadBalancers?: number;
  cost?: number;
}

interface Scene {
  run(...argv: string[]): ReturnType<typeof command>;
  prices: object;
  idle: Made[];
  used: string[];
}

const sortIds = (entries: readonly { id: string }[]) => entries.map(({ id }) => id.toLowerCase()).sort();

/** Checks that exactly the idle resources are reported, that the totals are their sum, and that nothing is left out. */
export async function expectExactWaste({ run, prices, idle, used }: Scene) {
  const priced = ['--prices', writeScratch('prices.json', { currency: 'EUR', ...prices })];
  const result = await run('audit', ...priced);
  expectExit(result, 0);
  const report: AuditReport = result.report;
  const isExpected = new Set(sortIds(idle));
  expect(report.unowned.filter(({ id }) => !isExpected.has(id.toLowerCase()))).toEqual([]);
  const inUse = [...report.untagged, ...report.groups.flatMap(({ resources }) => resources)];
  expect(inUse.filter(({ id }) => isExpected.has(id.toLowerCase()))).toEqual([]);
  expect(sortIds(report.unowned)).toEqual(sortIds(idle));
  expect(sortIds(inUse)).toEqual(sortIds(used.map((id) => ({ id }))));
  expect(report).toMatchObject({ outcome: 'waste-found', notes: [] });
  for (const { evidence } of report.unowned) expect(evidence[0]).toMatch(/\w/);

  const sum = (field: Exclude<keyof Made, 'id'>) => idle.reduce((total, made) => total + (made[field] ?? 0), 0);
  expect(report.waste).toEqual({
    resources: idle.length,
    cores: sum('cores'),
    ramMb: sum('ramMb'),
    diskGb: sum('diskGb'),
    floatingIps: sum('floatingIps'),
    loadBalancers: sum('loadBalancers'),
    monthlyCost: expect.closeTo(sum('cost'), 4),
    unpriced: idle.filter(({ cost }) => cost === undefined).length,
    currency: 'EUR',
  });

  const { resources } = (await run('list', '--resources', ...priced)).report;
  expect(sortIds(resources.filter(({ category }) => category === 'idle'))).toEqual(sortIds(idle));
  expect(sortIds(resources.filter(({ category }) => ['untagged', 'group'].includes(category)))).toEqual(sortIds(inUse));
  return report;
}
