// Runs one destroy against a trial's Resource Manager, in memory and on the virtual clock.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { azureAt, ORIGIN } from '../../providers/azure/in-memory.ts';
import { runCommand } from '../../support/in-process.ts';
import { onVirtualClock } from '../../support/virtual-clock.ts';
import { Arm } from './arm.ts';
import { low, SUB, TENANT } from './inventory.ts';

/** Gives what is wrong, from the program's output. */
type Check = (log: string) => string[];
export type Case = [exit: number | number[], build: (arm: any) => Check | undefined];
export type Cases = Record<string, Case>;

export const says =
  (pattern: RegExp): Check =>
  (log) =>
    pattern.test(log) ? [] : [`never names ${pattern.source}`];

export const untagged =
  (vnet): Check =>
  () =>
    JSON.stringify(vnet.tags) === '{"team":"web"}' ? [] : [`vnet tags ${JSON.stringify(vnet.tags)}`];

async function destroy(arm: Arm) {
  const answer = async ({ method, url, body }) => {
    const [status, reply, headers] = arm.answer(method, url, body, ORIGIN);
    return { status, headers, body: reply && JSON.stringify(reply) };
  };
  const provider = azureAt({ answer });
  const dir = mkdtempSync(join(tmpdir(), 'cloudreap-trial-'));
  writeFileSync(join(dir, 'metadata.json'), JSON.stringify(arm.metadata));
  const env = {
    AZURE_AUTHORITY_HOST: ORIGIN,
    AZURE_SUBSCRIPTION_ID: SUB.split('/')[2],
    AZURE_TENANT_ID: TENANT,
    AZURE_CLIENT_ID: TENANT,
    AZURE_CLIENT_SECRET: 'secret',
  };
  const argv = ['destroy', '--dir', dir, '--arm-endpoint', '{arm}', '--yes', ...arm.flags];
  const words = argv.map((word) => word.replace('{arm}', ORIGIN));
  try {
    return await onVirtualClock(() => runCommand(words, { env, providers: [provider] }));
  } finally {
    rmSync(dir, { recursive: true });
  }
}

/** Gives the faults, with the program's output after them. */
export async function judge([exit, build]: Case): Promise<string[]> {
  const arm = new Arm();
  const check = build(arm);
  const before = [...arm.items.values()];
  const { code, stdout, stderr } = await destroy(arm);
  const isLeft = ({ id }) => arm.items.has(low(id));
  const faults = [
    ...([exit].flat().includes(code) ? [] : [`exit ${code}, expected ${String(exit)}`]),
    ...before.filter((item) => item.fate === 'kept' && !isLeft(item)).map(({ name }) => `deleted ${name}`),
    ...before.filter((item) => item.fate === 'gone' && isLeft(item)).map(({ name }) => `leaked ${name}`),
    ...(check?.(stdout + stderr) ?? []),
  ];
  return faults.length ? [...faults, stdout || stderr] : [];
}
