// What 0.2.0's manual promises and no list of names can show: exit codes, its example config, and the library's options.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { connect } from '../../../../src/index.ts';
import { cli } from '../../../support/cli.ts';
import { inProcess } from '../../../support/in-process.ts';
import { prepareJob } from '../cases.ts';
import { ALIAS, PRODUCTION, RUNNING } from '../scenes.ts';
import { expectExit, FIXTURES, runLater } from '../support.ts';

const OPENSTACK = { provider: 'openstack' };

describe('exit codes', () => {
  it.each([
    [`destroy --cluster-id ${RUNNING} --dry-run`, 0, 'planned'],
    [`destroy --cluster-id ${RUNNING} --yes`, 0, 'destroyed'],
    ['destroy --cluster-id gone-b2c4d --yes', 0, 'nothing-found'],
    ['prune --older-than 1h --yes', 0, 'pruned'],
    [`destroy --cluster-id ${RUNNING}`, 2, 'error'],
    ['destroy --cluster-id kubernetes --yes', 2, 'error'],
    [`destroy --cluster-id ${PRODUCTION} --dry-run`, 3, 'blocked'],
    [`destroy --cluster-id ${PRODUCTION} --yes`, 3, 'blocked'],
    ['destroy --cluster-id gone-b2c4d --yes --fail-if-not-found', 3, undefined],
    ['audit', 0, undefined],
    ['audit --fail-on-leaks', 4, undefined],
    ['audit --fail-on orphans,unowned --older-than 1h', 4, undefined],
  ])('%s exits %i', (line, exitCode, outcome) =>
    runLater(OPENSTACK, async (world) => {
      const result = await world.run(line.split(' '));
      expectExit(result, exitCode);
      expect(result.report).toMatchObject({ schemaVersion: 1, exitCode, ...(outcome && { outcome }) });
    }),
  );

  it.each([`destroy --cluster-id ${PRODUCTION} --dry-run`, 'audit --fail-on-leaks'])(
    'a failed listing gives exit 1 in place of the 3 or 4 of %s',
    (line) =>
      runLater(OPENSTACK, async (world) => {
        world.front.middleware.push(async ({ service }, next) => (service === 'image' ? { status: 403 } : next()));
        expectExit(await world.run(line.split(' ')), 1);
      }),
  );
});

it.each(['0.1.0', '0.2.0'])('the example config of %s loads', async (release) => {
  const config = join(FIXTURES, '..', release, 'config.example.yaml');
  const journal = join(FIXTURES, 'vsphere/journal.jsonl');
  const { code, stderr } = await cli(['history', '--config', config, '--journal', journal]);
  expect(code, stderr).toBe(0);
});

it("Hive's Job takes every documented setting, and a shadow run exits 3", () =>
  runLater({ ...OPENSTACK, usesSockets: true }, async (world) => {
    const limits = { skip: [], rate: 100, concurrency: 4 };
    const settings = {
      shadow: true,
      keep: [{ name: 'pvc-golden' }],
      keepData: true,
      takeSuspected: false,
      include: ['bastion'],
      alias: [ALIAS],
      timeout: '5m',
      loginWait: '1s',
      openstack: limits,
      azure: { ...limits, wholeGroup: true, resourceGroup: 'group' },
      vsphere: { ...limits, vmTag: 'category/tag', vmFolder: '/dc/vm/folder' },
    };
    const configMaps = { 'cloudreap-settings': { [`cluster.${RUNNING}.yaml`]: stringify(settings) } };
    const { code, stderr } = await (await prepareJob(world, configMaps)).runJob();
    expect(code, stderr).toBe(3);
    expect(world.listWrites()).toEqual([]);
  }));

it('the library takes every documented option, and gives the reports that the commands print', () =>
  runLater(OPENSTACK, async (world) => {
    const limit = { signal: new AbortController().signal, timeoutMs: 30 * 60_000 };
    const ignore = () => {};
    const cloud = await connect({
      provider: inProcess(world.entry, world.front),
      settings: {},
      clusterId: RUNNING,
      skip: [],
      rate: { network: 100 },
      concurrency: { '*': 4 },
      env: world.env,
      cwd: world.dir,
      log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
      ...limit,
    });
    const keep = [{ name: 'pvc-golden*' }];
    const options = { cluster: RUNNING, aliases: [ALIAS], include: [world.bastion], keep, keepData: false, ...limit };
    const events: object[] = [];
    const plans = join(FIXTURES, 'openstack/plans/plan-alias-include-keep');
    const saved = JSON.parse(readFileSync(`${plans}.json`, 'utf8'));

    expect(cloud.target).toEqual({ ...saved.target, name: undefined });
    expect(await cloud.audit({ keep, ...limit })).toMatchObject({ schemaVersion: 1, type: 'audit' });
    expect(await cloud.plan(options)).toMatchObject({ type: 'plan', outcome: 'planned', cluster: RUNNING });
    expect(world.listWrites()).toEqual([]);
    const result = await cloud.destroy({ ...options, onEvent: (event) => void events.push(event) });
    await cloud.close();
    expect(result).toMatchObject({ type: 'result', outcome: 'destroyed', exitCode: 0 });
    expect(world.listRemoved()).toEqual(JSON.parse(readFileSync(`${plans}.applied.json`, 'utf8')).removed);
    expect(events).not.toEqual([]);
  }));
