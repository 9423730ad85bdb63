// Every guard against every way of choosing a cluster, on every cloud. Each scene has a control, in which the same
// command takes the same cluster, so that a row can pass only because of its guard.
// @module-tag long
import { readFile } from 'node:fs/promises';
import { beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import type { Exchange } from '../../simulators/shared/server.ts';
import * as liveFile from '../../src/sweeper/live/live-file.ts';
import { afterScans } from '../support/after-scans.ts';
import { onVirtualClock } from '../support/virtual-clock.ts';
import { type Cloud, DAY, HOUR, MINUTE, type Power } from './table-cloud.ts';
import { PROTECTIONS, type Row, type Scene, SCENES, type Stage } from './table-guards.ts';
import {
  CLOUDS,
  expectDestroyed,
  expectExit,
  expectSpared,
  ID,
  isFromOwner,
  passTime,
  type Result,
  Site,
} from './table-site.ts';
import { ANNOUNCED_SWEEP, APPLY, SELECT, SWEEP, type Way, WAYS } from './table-ways.ts';

// cloudreap reads a live file in a child process, which the virtual clock would not wait for.
beforeEach(() => void vi.spyOn(liveFile, 'readLiveFile').mockImplementation((path) => readFile(path, 'utf8')));

/** Like `describe.each`, which would cut long titles short. */
function describeEach<Item extends { title: string }>(items: Item[], declare: (item: Item) => void): void {
  for (const item of items) {
    describe(item.title, () => {
      declare(item);
    });
  }
}

/** Declares a test that runs on the virtual clock. */
function check(title: string, work: () => Promise<void>): void {
  it(title, async () => {
    expect.hasAssertions();
    await onVirtualClock(work);
  });
}

function setStage(cloud: Cloud, scene: Scene): Stage {
  const site = new Site(cloud, scene.projectCount);
  return { site, ...scene.build(site) };
}

async function play(cloud: Cloud, scene: Scene, way: Way, row?: Row): Promise<[Stage, Result]> {
  const stage = setStage(cloud, scene);
  await way.prepare?.(stage, scene);
  await row?.arrange(stage);
  return [stage, await way.choose(stage, scene)];
}

async function destroyByName(cloud: Cloud, scene: Scene, row?: Row): Promise<[Stage, Result]> {
  const stage = setStage(cloud, scene);
  await row?.arrange(stage);
  const flags = stage.site.listFlags(scene.withConfig);
  return [stage, await stage.site.run(['destroy', '--cluster-id', stage.cluster.id, '--yes', ...flags])];
}

// The virtual clock cannot see an import, and would run ahead to a time limit while a command's code is loaded.
beforeAll(async () => {
  await Promise.all(Object.values(import.meta.glob('../../src/cli/commands/*/run.ts')).map((load) => load()));
  await Promise.all([import('../../src/config/config.ts'), import('../../src/files/yaml.ts')]);
  await Promise.all(CLOUDS.map(({ entry }) => entry.load()));
});

describeEach(CLOUDS, (cloud) => {
  describeEach(SCENES, (scene) => {
    const rows = scene.rows.filter((row) => row.appliesTo?.(cloud) ?? true);

    describeEach(WAYS, (way) => {
      check('control: chooses it', async () => way.expectChosen(...(await play(cloud, scene, way))));

      for (const row of rows) {
        if (row.guard && (row.guard !== 'limits' || way.obeysLimits)) {
          check(`${row.guard}: spares it when ${row.when}`, async () =>
            way.expectSpared(...(await play(cloud, scene, way, row)), row),
          );
        } else if (way === SELECT || (way === SWEEP && !row.guard)) {
          // Each of these is a whole teardown, so they run in two ways only.
          check(`still chooses it when ${row.when}`, async () =>
            way.expectChosen(...(await play(cloud, scene, way, row))),
          );
        }
      }
    });

    const namedRows = rows.filter(({ named }) => named);
    describe.runIf(namedRows.length)('a destroy that names it', () => {
      let control: Promise<[Stage, Result]> | undefined;

      for (const row of namedRows) {
        check(`${row.named} when ${row.when}`, async () => {
          const [usualStage, usual] = await (control ??= destroyByName(cloud, scene));
          expectDestroyed(usualStage.cluster, usual);

          const [{ cluster }, result] = await destroyByName(cloud, scene, row);
          if (row.named === 'warns') {
            expectDestroyed(cluster, result);
            expect(
              result.report.notes.filter((note) => !usual.report.notes.includes(note)),
              result.output,
            ).not.toEqual([]);
          } else if (row.named === 'keeps all') {
            expectSpared(cluster, result);
            expectExit(result, 0);
          } else {
            const kept = row.named === 'keeps the machine' ? cluster.machines[0] : cluster.infrastructure.base;
            expect(cluster.listLeft(), result.output).toContain(kept.id);
          }
        });
      }
    });
  });

  describe('protection that appears during a teardown', () => {
    const scene: Scene = {
      title: 'a stopped cluster with an attached volume',
      withConfig: true,
      selectFlags: ['--state', 'stopped'],
      rows: PROTECTIONS,
      build(site) {
        site.configure({ sweep: { ttl: '8h' } });
        // A second machine, with nothing to detach, could be deleted before the protection appears.
        const cluster = site.addCluster({ power: 'stopped', machineCount: 1 });
        site.project.attachVolume(cluster.volume, cluster.machines[0].id);
        return { cluster };
      },
    };

    /** Holds the first request that fits, and all that follow it, until `act` has ended. */
    function interruptAt({ site }: Stage, fits: (exchange: Exchange) => boolean, act: () => unknown): void {
      let acting: Promise<unknown> | undefined;
      site.simulation.front.middleware.push(async (exchange, next) => {
        if (isFromOwner(exchange)) return next();
        if (!acting && fits(exchange)) acting = Promise.resolve(act());
        await acting;
        return next();
      });
    }

    describeEach([ANNOUNCED_SWEEP, SELECT, APPLY], (way) => {
      check('control: destroys it', async () => way.expectChosen(...(await play(cloud, scene, way))));

      for (const row of scene.rows) {
        const exitCode = row.unreadable ? 1 : 3;
        const prepare = async () => {
          const stage = setStage(cloud, scene);
          await way.prepare?.(stage, scene);
          return stage;
        };

        check(`deletes nothing when ${row.when} after the scan`, async () => {
          const stage = await prepare();
          let acting: Promise<unknown> | undefined;
          const act = () => (acting ??= Promise.resolve(row.arrange(stage)));
          const result = await way.choose(stage, scene, { wrap: (entry) => afterScans(entry, act) });
          await acting;
          expectSpared(stage.cluster, result);
          // A live list may first be read after the scan, and then there is no teardown to call off.
          const isNeverChosen = row.guard === 'wanted' && !row.unreadable && way !== APPLY;
          expect(isNeverChosen ? [0, 3] : [exitCode], result.output).toContain(result.code);
        });

        if (cloud.detaches) {
          check(`keeps the machine and the data when ${row.when} just before the machine`, async () => {
            const stage = await prepare();
            interruptAt(stage, cloud.detaches, () => row.arrange(stage));
            const result = await way.choose(stage, scene);
            const { machines, volume } = stage.cluster;
            const wanted = [...machines.map(({ id }) => id), volume];
            expect(stage.cluster.listLeft(), result.output).toEqual(expect.arrayContaining(wanted));
            expectExit(result, exitCode);
          });
        }

        check(`keeps the data when ${row.when} while the machine is deleted`, async () => {
          const stage = await prepare();
          const { machines, volume } = stage.cluster;
          const deletesMachine = (exchange: Exchange) => machines.some(({ id }) => cloud.deletesMachine(exchange, id));
          interruptAt(stage, deletesMachine, () => row.arrange(stage));
          const result = await way.choose(stage, scene);
          expect(stage.cluster.listLeft(), result.output).toContain(volume);
          expectExit(result, exitCode);
        });
      }
    });
  });

  describe('destroy --select', () => {
    const select = (site: Site, selectFlags: string[] = [], io = {}) =>
      site.run(['destroy', '--select', 'ci-*', '--yes', ...selectFlags, ...site.listFlags()], io);

    for (const power of ['stopped', 'running'] as const) {
      check(`takes a ${power} cluster only with --state ${power}`, async () => {
        const site = new Site(cloud);
        const cluster = site.addCluster({ power });
        const leftovers = site.addCluster({ id: 'ci-b-m4n5q' });
        const result = await select(site);
        expectSpared(cluster, result);
        expectDestroyed(leftovers, result);
        expectDestroyed(cluster, await select(site, ['--state', power]));
      });
    }

    check('takes a cluster that is not proved dead only with --state unknown', async () => {
      const site = new Site(cloud);
      const cluster = site.addCluster({ installed: false });
      site.addUnknownMachine();
      const result = await select(site, ['--state', 'running,stopped,remains']);
      expectSpared(cluster, result);
      expect(result.report.passedOver).toMatchObject([{ id: ID, state: 'unknown' }]);
      expectDestroyed(cluster, await select(site, ['--state', 'unknown']));
    });

    check('takes a cluster younger than an hour only with a lower --older-than', async () => {
      const site = new Site(cloud);
      const cluster = site.addCluster({ ageMs: 10 * MINUTE });
      expectSpared(cluster, await select(site, ['--older-than', '15m']));
      expectDestroyed(cluster, await select(site, ['--older-than', '5m']));
    });

    /** Runs it until the cloud has acted on that many writes. Nothing that it sends after that arrives. */
    async function selectUntilKilled(site: Site, flags: string[], writeCount: number): Promise<boolean> {
      const life = new AbortController();
      const { middleware } = site.simulation.front;
      let writes = 0;
      middleware.push(async ({ write }, next) => {
        if (writes >= writeCount) return 'cut';
        if (!write || ++writes < writeCount) return next();
        await next();
        life.abort(new Error('killed'));
        return 'cut';
      });
      await select(site, flags, { signal: life.signal });
      middleware.pop();
      return life.signal.aborted;
    }

    const killed: { title: string; power?: Power; hasUnknownMachine?: boolean }[] = [
      { title: 'leftovers' },
      { title: 'leftovers beside a machine of no known cluster', hasUnknownMachine: true },
      { title: 'a stopped cluster', power: 'stopped' },
      { title: 'a stopped cluster beside a machine of no known cluster', power: 'stopped', hasUnknownMachine: true },
    ];
    for (const { title, power, hasUnknownMachine } of killed) {
      check(`finishes ${title} after a kill at any write`, async () => {
        const flags = power ? ['--state', power] : [];
        const unfinished: string[] = [];
        let writeCount = 1;
        for (; ; writeCount++) {
          const site = new Site(cloud);
          const cluster = site.addCluster({ power });
          const machine = hasUnknownMachine && site.addUnknownMachine();
          if (!(await selectUntilKilled(site, flags, writeCount))) break;
          await passTime(MINUTE);
          const { code, report } = await select(site, flags);
          const left = cluster.listLeft().length;
          if (code || left)
            unfinished.push(`write ${writeCount}: exit ${code}, ${left} left, ${JSON.stringify(report?.passedOver)}`);
          if (machine) expect(site.project.listIds()).toContain(machine.id);
        }
        expect(writeCount).toBeGreaterThan(1);
        expect(unfinished).toEqual([]);
      });
    }
  });

  check('a plan that was saved with a config obeys its live list, also if apply is given no config', async () => {
    const site = new Site(cloud);
    const cluster = site.addCluster();
    const save = ['destroy', '--select', 'ci-*', '--dry-run', '--save-plan', 'plan.json', ...site.configFlags];
    expectExit(await site.run(save), 0);
    site.writeLiveList(`${ID}\n`);
    expectSpared(cluster, await site.run(['apply', 'plan.json', '--yes']));
    site.writeLiveList('[]');
    expectDestroyed(cluster, await site.run(['apply', 'plan.json', '--yes', ...site.configFlags]));
  });

  describe("a sweep's memory", () => {
    const losses = {
      'its tags were wiped': () => {},
      'its machines were replaced': ({ cluster }: Stage) => {
        cluster.removeMachines();
        cluster.addMachines('running', 0);
      },
    };

    describe.each(Object.entries(losses))('after %s', (_title, lose) => {
      /** The owner protects a running cluster, and a day later no tag shows that. */
      async function protectAndLose(argv: string[], { isSeen = true } = {}): Promise<Stage> {
        const site = new Site(cloud);
        site.configure({ sweep: { ttl: '8h' } });
        const cluster = site.addCluster({ power: 'running' });
        await site.runAsOwner(argv);
        if (isSeen) expectExit(await site.sweep(), 0);
        lose({ site, cluster });
        for (const key of ['cloudreap-keep', 'cloudreap-not-before']) cluster.removeTag(key);
        await passTime(DAY);
        return { site, cluster };
      }

      check('control: protection that no pass has seen is lost', async () => {
        const { site, cluster } = await protectAndLose(['keep', ID], { isSeen: false });
        expectDestroyed(cluster, await site.sweepTwice());
      });

      check('keep holds until unkeep', async () => {
        const { site, cluster } = await protectAndLose(['keep', ID]);
        expectSpared(cluster, await site.sweepTwice());
        await passTime(DAY);
        expectSpared(cluster, await site.sweepTwice());
        await site.runAsOwner(['unkeep', ID]);
        expectDestroyed(cluster, await site.sweepTwice());
      });

      check('extend holds until its date', async () => {
        const { site, cluster } = await protectAndLose(['extend', ID, '--for', '2d']);
        await passTime(23 * HOUR);
        expectSpared(cluster, await site.sweepTwice());
        await passTime(2 * HOUR);
        expectDestroyed(cluster, await site.sweepTwice());
      });
    });

    for (const isSeen of [true, false]) {
      const title = isSeen
        ? 'tagged machines that an earlier pass saw prove the death'
        : 'control: machines that no pass saw prove nothing';
      check(title, async () => {
        const site = new Site(cloud);
        const cluster = site.addCluster({ installed: false, power: 'running' });
        site.addUnknownMachine();
        if (isSeen) expectSpared(cluster, await site.sweep());
        cluster.removeMachines();
        await passTime(2 * HOUR);
        (isSeen ? expectDestroyed : expectSpared)(cluster, await site.sweepTwice());
      });
    }
  });

  for (const hours of [3, -3]) {
    check(`extend --for counts from the clock of a cloud that is ${hours} hours off`, async () => {
      const site = new Site(cloud);
      site.addCluster();
      site.cloudAheadMs = hours * HOUR;
      const expected = Date.now() + site.cloudAheadMs + HOUR;
      const { report } = await site.runAsOwner(['extend', ID, '--for', '1h']);
      expect(Math.abs(Date.parse(report.notBefore) - expected), report.notBefore).toBeLessThan(MINUTE);
    });
  }
});
