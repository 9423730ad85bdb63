import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CLIENT_SECRET } from '../../../simulators/azure/directory.ts';
import { addLock, owned } from '../../../simulators/azure/parts.ts';
import { expectSchema } from '../../report/schemas.ts';
import { scratchDir } from '../../support/cli.ts';
import { entryFor, ID, LIVE, Scene, timed } from './scene.ts';

describe('an audit', () => {
  it(
    'shows each cluster with its state and quota, and what nobody owns, and writes nothing',
    timed(async () => {
      const scene = new Scene();
      scene.common.disk('old-backup');
      for (const { id } of [...scene.dead.masters, ...scene.dead.workers]) scene.cloud.get(id).stopped = true;
      const { code, report } = await scene.run(['audit']);
      expectSchema('audit', report);
      expect([code, scene.writes]).toEqual([0, []]);
      const clusters = Object.fromEntries(report.clusters.map((cluster) => [cluster.id, cluster]));
      expect(Object.keys(clusters).sort()).toEqual([ID, LIVE]);
      expect([clusters[ID].state, clusters[LIVE].state]).toEqual(['stopped', 'running']);
      expect(clusters[LIVE].usage).toMatchObject({ cores: 36, floatingIps: 2, loadBalancers: 2 });
      expect(report.unowned.map(({ name }) => name)).toEqual(['old-backup', 'hub']);
      expect(report.leaks).toEqual([]);
    }),
  );

  it(
    'finds the records of a cluster whose group has gone, and parts that lack their tag',
    timed(async () => {
      const scene = new Scene();
      scene.cloud.jobs.erase(scene.cloud.get(scene.dead.group.id));
      scene.tag(scene.live.workers[0].nic, undefined);
      const { code, report } = await scene.run(['audit', '--fail-on-leaks']);
      const leaks = report.leaks.map(({ cluster, kind, type }) => `${cluster} ${kind} ${type}`);
      expect([code, leaks.sort()]).toEqual([
        4,
        [`${ID} dns-record remains`, `${ID} dns-record remains`, `${LIVE} network-interface missing-mark`],
      ]);
    }),
  );

  it.each(['audit', 'doctor'])(
    'names a service that it may not read (%s)',
    timed(async (command) => {
      const scene = new Scene();
      expect((await scene.run([command])).code).toBe(0);
      scene.refuse(({ service }) => service === 'storage');
      const { code, stdout } = await scene.run([command]);
      expect([code, stdout]).toEqual([1, expect.stringContaining('AuthorizationFailed')]);
      expect((await scene.run([command, '--skip', 'storage'])).code).toBe(0);
    }),
  );

  it(
    'only warns of locks that it may not read',
    timed(async () => {
      const scene = new Scene();
      scene.refuse(({ service }) => service === 'locks');
      const { code, stdout } = await scene.run(['audit']);
      expect([code, stdout]).toEqual([0, expect.stringContaining('not allowed to read locks')]);
    }),
  );
});

describe('explain', () => {
  it(
    "traces a CSI disk to its group's tag, by name or by its id in any case",
    timed(async () => {
      const scene = new Scene();
      const [, disk] = scene.dead.volumes;
      for (const query of [disk.split('/').at(-1), disk, disk.toLowerCase()]) {
        const { report } = await scene.run(['explain', query]);
        expect(report.resources, query).toMatchObject([{ verdict: 'inherited', cluster: ID }]);
        expect(report.resources[0].chain.at(-1).evidence).toEqual([`tag kubernetes.io_cluster.${ID}=owned`]);
        expect(scene.writes).toEqual([]);
      }
    }),
  );

  it(
    'says what holds a group',
    timed(async () => {
      const scene = new Scene();
      addLock(scene.cloud, scene.dead.volumes[1]);
      const { report } = await scene.run(['explain', `${ID}-rg`]);
      expect(report.resources).toMatchObject([{ state: 'blocked', remedy: expect.stringContaining('hands-off') }]);
    }),
  );
});

it(
  '--include takes an id in any letter case',
  timed(async () => {
    const scene = new Scene();
    const disk = scene.dead.group.disk('Leftover');
    expect((await scene.destroy('--include', disk.toLowerCase())).code).toBe(0);
    scene.expectGone();
  }),
);

describe('a saved plan', () => {
  async function save(scene: Scene, ...flags: string[]) {
    const file = join(scratchDir(), 'plan.json');
    await scene.run(['destroy', '--cluster-id', ID, '--dry-run', '--save-plan', file, ...flags]);
    expect(scene.writes).toEqual([]);
    return file;
  }

  it(
    'holds no secret, remembers its flags, and is harmless a second time',
    timed(async () => {
      const scene = new Scene({ borrows: true });
      scene.dead.group.add('Sql/servers/orders');
      const file = await save(scene, '--whole-group');
      expect(readFileSync(file, 'utf8')).not.toContain(CLIENT_SECRET);
      expect((await scene.run(['apply', file, '--yes'])).code).toBe(0);
      scene.expectGone();
      scene.expectOthersUntouched(scene.hub);
      expect([(await scene.run(['apply', file, '--yes'])).code, scene.writes]).toEqual([0, []]);
    }),
  );

  it.each([
    ['a marked disk', owned(ID), []],
    ['an unmarked disk, with --whole-group', undefined, ['--whole-group']],
  ])(
    'does not let the group take along %s that came later',
    timed(async (_what, tags, flags) => {
      const scene = new Scene();
      const file = await save(scene, ...flags);
      scene.dead.group.disk('later', tags);
      const { code, report } = await scene.run(['apply', file, '--yes']);
      expect([code, scene.leftIn(scene.dead.group)]).toEqual([1, ['later']]);
      expect(entryFor(report, scene.dead.group.id).reason).toContain('not in the saved plan');
    }),
  );

  it(
    'leaves a record that a newer cluster has taken over since',
    timed(async () => {
      const scene = new Scene();
      const file = await save(scene);
      scene.common.record(scene.zone, 'api.dead', '192.0.2.9', owned('dead-newer'));
      await scene.run(['apply', file, '--yes']);
      expect([scene.dead.group.id, ...scene.dead.publicRecords].map(scene.has)).toEqual([false, true, false]);
    }),
  );
});
