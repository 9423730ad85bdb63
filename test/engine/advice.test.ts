// What a run does after a refusal, and what its last line advises.
import { describe, expect, it } from 'vitest';
import { CloudError, type Kind, ScanLog } from '../../src/plugin/index.ts';
import { adviseOnIncomplete } from '../../src/report/advice.ts';
import { cli } from '../support/cli.ts';
import { MemoryCloud, thing, uses } from '../support/memory-cloud.ts';
import { onVirtualClock } from '../support/virtual-clock.ts';

const ID = 'ci-a-x7k2p';
const RERUN = 'Running again may help.';

/** A cluster whose port goes before its network. `answer` plays the cloud's side of each delete of the port. */
async function destroyWith(answer: (cloud: MemoryCloud) => ReturnType<Kind['remove']>, port: Partial<Kind> = {}) {
  const cloud = new MemoryCloud([
    thing('network/net', { of: ID }),
    thing('port/p', { of: ID, links: uses('network/net') }),
    thing('image/other', { of: ID }),
  ]);
  const scansAtTries: number[] = [];
  cloud.behaviour.port = {
    ...port,
    remove() {
      scansAtTries.push(cloud.scans);
      return answer(cloud);
    },
  };
  const run = await onVirtualClock(() => cli(['destroy', '--cluster-id', ID, '--yes'], { providers: [cloud.entry] }));
  return { ...run, cloud, scansAtTries };
}

const refuseWith = (error: CloudError) => () => Promise.reject(error);

describe('a state that only a person can clear', () => {
  const remedy = 'revoke the export';

  it.each([undefined, 400, 409])('ends the step at once when the delete is refused with %s', async (status) => {
    const error = new CloudError('fatal', 'it is exported', { status, remedy });
    const { code, stdout, cloud, scansAtTries } = await destroyWith(refuseWith(error));
    expect([code, scansAtTries.length, cloud.keys()]).toEqual([1, 1, ['network/net', 'port/p']]);
    expect(stdout).toMatch(/It is exported[^]*Revoke the export[^]*Fix the cause of each failure/);
    expect(stdout).not.toContain(RERUN);
  });

  it('ends the step when a poll finds it', async () => {
    const poll = async () => new Map([['port/p', { stuck: 'it is exported', remedy }]]);
    const { code, stdout, scansAtTries } = await destroyWith(async () => 'accepted', { poll });
    expect([code, scansAtTries.length]).toEqual([1, 1]);
    expect(stdout).toContain('Revoke the export.');
    expect(stdout).not.toContain(RERUN);
  });
});

describe('the advice to run again', () => {
  it.each([
    ['transient', 500, true],
    ['conflict', 409, true],
    ['denied', 403, false],
    ['fatal', 405, false],
  ] as const)('after a %s refusal with %i is given: %s', async (kind, status, isGiven) => {
    const { code, stdout } = await destroyWith(refuseWith(new CloudError(kind, 'no', { status })));
    expect([code, stdout.includes(RERUN)]).toEqual([1, isGiven]);
  });

  it('is given for a deletion that is merely overdue', async () => {
    const poll = async () => new Map([['port/p', 'pending' as const]]);
    const { stdout } = await destroyWith(async () => 'accepted', { poll, settleMs: () => 1000 });
    expect(stdout).toMatch(/still being deleted[^]*Running again may help/);
  });

  it.each([
    ['transient', RERUN],
    ['denied', 'The cloud refused a listing, so fix the login or use --skip before you run the command again.'],
  ] as const)('after a listing that failed as %s is "%s"', async (kind, advice) => {
    const log = new ScanLog({ skip: new Set(), signal: new AbortController().signal } as never);
    await log.read('main', 'ports', refuseWith(new CloudError(kind, 'no')));
    expect(adviseOnIncomplete({ gaps: log.inventory([]).gaps, resources: [] })).toBe(advice);
  });

  it('is not given for what a saved plan leaves out', () => {
    const resources = [{ state: 'held', remedy: 'make a new plan' }];
    expect(adviseOnIncomplete({ gaps: [], resources })).toBe(
      'Follow the advice for each postponed resource before you run the command again.',
    );
  });
});

describe('a delete that is refused with 400', () => {
  const badRequest = new CloudError('fatal', 'addresses are still in use', { status: 400 });

  it('is tried again after the next scans, for more than ten seconds', async () => {
    let firstTry: number | undefined;
    const { code, cloud, scansAtTries } = await destroyWith(async (memory) => {
      firstTry ??= Date.now();
      if (Date.now() - firstTry < 12_000) throw badRequest;
      memory.remove('port/p');
      return 'gone';
    });
    expect([code, cloud.keys()]).toEqual([0, []]);
    expect(new Set(scansAtTries).size).toBe(scansAtTries.length);
  });

  it('is given up after five tries', async () => {
    const { code, stdout, scansAtTries } = await destroyWith(refuseWith(badRequest));
    expect([code, scansAtTries.length]).toEqual([1, 5]);
    expect(stdout).toContain('Addresses are still in use');
  });
});
