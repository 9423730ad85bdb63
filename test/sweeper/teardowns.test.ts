import { describe, expect, it } from 'vitest';
import { CloudError, type Resource } from '../../src/plugin/index.ts';
import { thing } from '../support/memory-cloud.ts';
import { onVirtualClock } from '../support/virtual-clock.ts';
import { A, B, cluster, endpoint, Site } from './support.ts';

const CHOSEN = 'ci-team1';

async function marked(resources: Resource[], config = {}) {
  const site = new Site(resources, { sweep: { grace: 0, timeout: '1m' }, ...config });
  expect((await site.sweep()).code).toBe(0);
  return site;
}

/** The first network to go is the last step of the first round. */
function afterFirstRound({ cloud }: Site, happen: () => void) {
  let removals = 0;
  cloud.behaviour.network = {
    async remove({ key }) {
      cloud.remove(key);
      if (++removals === 1) happen();
      return 'gone';
    },
  };
}

it('a hung or failing cluster stops no other, and all share their scans', async () => {
  const others = ['ci-c-bbbbb', 'ci-d-bbbbb', 'ci-e-bbbbb'];
  const stuck = [thing('port/hung', { of: A }), thing('volume/denied', { of: B })];
  const site = await marked([...[A, B, ...others].flatMap((id) => cluster(id, 9)), ...stuck]);
  site.cloud.behaviour = {
    port: { remove: () => new Promise(() => {}) },
    volume: { remove: () => Promise.reject(new CloudError('denied', 'HTTP 403')) },
  };
  site.cloud.scans = 0;
  const { code, report } = await onVirtualClock(() => site.sweep(), { start: Date.now() });
  expect([code, site.cloud.keys()]).toEqual([1, ['port/hung', 'volume/denied']]);
  expect(report.clusters.map(({ state }) => state)).toEqual(['failed', 'failed', ...others.map(() => 'destroyed')]);
  expect(report.clusters[0].obstacle).toContain('time limit of 1m');
  // Alone, each of the five would scan to check the guards and again to verify.
  expect(site.cloud.scans).toBeLessThan(1 + 1 + 4);
});

describe('what appears during a teardown', () => {
  const REUSED = 'a new cluster may be using the same id';

  it.each([
    ['a server under a generated id', A, () => [cluster(A, 0, { life: '2' })[0]]],
    ['a port under a chosen id', CHOSEN, () => [thing('port/late', { of: CHOSEN })]],
  ])('goes too if it is %s', async (_, id, late) => {
    const site = await marked(cluster(id, 9));
    afterFirstRound(site, () => site.put(...late()));
    expect([(await site.sweep()).states[id], site.cloud.keys()]).toEqual(['destroyed', []]);
  });

  it.each([
    ['a new cluster under a chosen id', CHOSEN, () => cluster(CHOSEN, 0, { life: '2' }), REUSED, 'not-due'],
    ['such a cluster with the very same keys', CHOSEN, () => cluster(CHOSEN, 0), REUSED, 'not-due'],
    [
      'a server with a keep mark',
      A,
      () => [...cluster(A, 9, { labels: ['cloudreap-keep'] }), thing('volume/v', { of: A })],
      'has the tag cloudreap-keep',
      'kept',
    ],
  ])('calls it off if it is %s', async (_, id, late, words, nextState) => {
    const site = await marked(cluster(id, 9));
    const newcomers = late();
    afterFirstRound(site, () => site.put(...newcomers));
    const { code, report } = await site.sweep();
    expect([code, report.clusters[0].obstacle]).toEqual([3, expect.stringContaining(words)]);
    expect([(await site.sweep()).states[id], site.cloud.keys().length]).toEqual([nextState, newcomers.length]);
  });
});

it('a teardown that a signal ends is not counted as failing again', async () => {
  const hook = await endpoint();
  const site = await marked(cluster(A, 9));
  site.configure({ sweep: { grace: 0 }, notify: [{ url: { env: 'HOOK' } }] });
  site.env.HOOK = hook.url;
  for (const _ of [1, 2]) {
    const stopper = new AbortController();
    site.cloud.behaviour.server = { remove: () => (stopper.abort(new Error('interrupted')), new Promise(() => {})) };
    expect(await site.sweep([], { signal: stopper.signal })).toMatchObject({ code: 1, states: { [A]: 'failed' } });
  }
  expect(hook.requests).toEqual([]);
});
