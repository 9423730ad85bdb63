// A sweep goes on from the state that 0.2.0 left. Without that state, each of these passes would only mark.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { prepareKubernetesSweep, prepareNotifyingSweep, writeSweepConfig } from './cases.ts';
import { PROVIDERS, RUNNING, STOPPED } from './scenes.ts';
import { copyFixture, expectExit, loadSweepModules, readFixture, restoreTags, runLater } from './support.ts';
import type { World } from './world.ts';

const SWEEP = ['sweep', '--config', 'config.json'];

const readState = ({ dir }: World) => JSON.parse(readFileSync(join(dir, 'state/targets/ci.json'), 'utf8'));
const readJournal = ({ dir }: World) => readFileSync(join(dir, 'state/journal.jsonl'), 'utf8');
const listStates = ({ clusters }) => [RUNNING, STOPPED].map((id) => clusters.find((one) => one.id === id).state);
const listOrphanStates = ({ orphans }) => [...new Set(orphans.map(({ state }) => state))];

beforeAll(loadSweepModules);

describe.each(PROVIDERS)('on %s', (provider) => {
  it.each(['marked', 'failed'])('one pass finishes the clusters and orphans of a %s sweep', (phase) =>
    runLater({ provider }, async (world) => {
      copyFixture(world, `sweeps/${phase}`, 'state');
      writeSweepConfig(world);
      const earlier = { state: readState(world), journal: readJournal(world) };
      const result = await world.run([...SWEEP, '--metrics-file', 'metrics.prom']);
      expectExit(result, 0);
      expect(listStates(result.report)).toEqual(['destroyed', 'destroyed']);
      expect(world.listRemoved()).toEqual(readFixture(world, 'sweeps/finished.json').removed);
      expect(readState(world).trend.slice(0, -1)).toEqual(earlier.state.trend);
      expect(readJournal(world).slice(0, earlier.journal.length)).toBe(earlier.journal);
    }),
  );

  it('the grace period counts from the stored time', () =>
    runLater({ provider, laterMs: 60_000 }, async (world) => {
      copyFixture(world, 'sweeps/marked', 'state');
      writeSweepConfig(world);
      const { marks, orphans } = readState(world);
      const result = await world.run(SWEEP);
      expectExit(result, 0);
      expect(listStates(result.report)).toEqual(['waiting', 'waiting']);
      expect(readState(world).marks).toMatchObject(marks.map(({ cluster, markedAt }) => ({ cluster, markedAt })));
      expect(readState(world).orphans).toEqual(orphans);
      expect(world.listWrites()).toEqual([]);
    }));

  it.each([
    ['extend', 'not-due'],
    ['keep', 'kept'],
  ] as const)('the tags of its %s spare a marked cluster', (command, state) =>
    runLater({ provider }, async (world) => {
      copyFixture(world, 'sweeps/marked', 'state');
      writeSweepConfig(world);
      restoreTags(world, command);
      const result = await world.run(SWEEP);
      expectExit(result, 0);
      expect(listStates(result.report)).toEqual(['destroyed', state]);
    }),
  );

  it('marks that were made in another project, subscription or vCenter do not count', () =>
    runLater({ provider }, async (world) => {
      copyFixture(world, 'sweeps/marked', 'state');
      writeSweepConfig(world);
      world.write('state/targets/ci.json', { ...readState(world), place: `${provider} another` });
      expect(listStates((await world.run(SWEEP)).report)).toEqual(['marked', 'marked']);
      expect(world.listWrites()).toEqual([]);
    }));
});

describe('a sweep that read Hive and a kubeconfig', () => {
  function withState(
    work: (world: World, servers: Awaited<ReturnType<typeof prepareKubernetesSweep>>) => Promise<void>,
  ) {
    return runLater({ provider: 'openstack', usesSockets: true }, async (world) => {
      copyFixture(world, 'sweeps/kubernetes', 'state');
      await work(world, await prepareKubernetesSweep(world));
    });
  }

  it('still spares the cluster that Hive preserved, and prunes the orphans that it announced', () =>
    withState(async (world) => {
      const result = await world.run(SWEEP);
      expectExit(result, 0);
      expect(listStates(result.report)).toEqual(['live', 'destroyed']);
      expect(result.report.orphans.map(({ state }) => state)).toEqual(Array(4).fill('pruned'));
    }));

  it('finds the preserved cluster in the second copy if the state is lost', () =>
    withState(async (world) => {
      rmSync(join(world.dir, 'state/targets'), { recursive: true });
      expect(listStates((await world.run(SWEEP)).report)).toEqual(['live', 'marked']);
    }));

  it('does not trust another hub', () =>
    withState(async (world, { hub }) => {
      Object.assign(hub, { uid: 'uid-of-another-hub' });
      expectExit(await world.run(SWEEP), 1);
      expect(world.listKeys()).toEqual(expect.arrayContaining(Object.keys(readFixture(world, 'tags/keep.json'))));
    }));

  it.each([
    ['has another uid', { uid: 'uid-of-another-cluster' }],
    ['has gone back to an earlier resourceVersion', { resourceVersion: 2 }],
  ])('prunes nothing if the API server %s', (_change, change) =>
    withState(async (world, { production }) => {
      Object.assign(production, change);
      expect(listOrphanStates((await world.run(SWEEP)).report)).not.toContain('pruned');
      expect(world.listKeys()).toContain(world.orphan);
    }),
  );
});

it('a webhook that has had its notice does not get it again', () =>
  runLater({ provider: 'openstack', usesSockets: true }, async (world) => {
    copyFixture(world, 'sweeps/half-notified', 'state');
    const { first, second, env } = await prepareNotifyingSweep(world, 200);
    const result = await world.run(SWEEP, env);
    expectExit(result, 0);
    expect(listStates(result.report)).toEqual(['marked', 'marked']);
    expect([first.notices, second.notices]).toMatchObject([[], [{ event: 'marked' }]]);
  }));
