import { expect, it } from 'vitest';
import { afterScans } from '../support/after-scans.ts';
import { cli } from '../support/cli.ts';
import { MemoryCloud, thing, uses } from '../support/memory-cloud.ts';
import { onVirtualClock } from '../support/virtual-clock.ts';

const ID = 'ci-a-x7k2p';

/** A port that the cloud made outlasts its parent until the end of the first scan, and blocks the whole cluster. */
async function destroy(flags: string[], answer?: string) {
  const cloud = new MemoryCloud([
    thing('network/net', { of: ID }),
    thing('port/lagging', { automatic: true, links: uses('network/net') }),
  ]);
  const providers = [afterScans(cloud.entry, () => cloud.resources.delete('port/lagging'))];
  const { code } = await onVirtualClock(() => cli(['destroy', '--cluster-id', ID, ...flags], { providers, answer }));
  return [code, cloud.writes];
}

it('a destroy that had nothing to ask about deletes nothing that a later scan frees', async () => {
  expect(await destroy([], 'no')).toEqual([3, []]);
});

it('with --yes, it waits for the cloud and then deletes', async () => {
  expect(await destroy(['--yes'])).toEqual([0, ['remove network/net']]);
});
