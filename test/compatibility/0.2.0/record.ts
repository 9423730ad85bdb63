// Writes the stored data in test/fixtures/0.2.0. It has to run on that release's code, as the README there shows.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'yaml';
import { pause } from '../../support/virtual-clock.ts';
import {
  JOB_RECORD,
  PLAN_CASES,
  prepareJob,
  prepareKubernetesSweep,
  prepareNotifyingSweep,
  preparePlan,
  writeConfig,
  writeSweepConfig,
} from './cases.ts';
import { ALIAS, PRODUCTION, PROVIDERS, RUNNING, STOPPED } from './scenes.ts';
import { inWorld, RECORDED_DIR, type World, type WorldOptions } from './world.ts';

const OUT = resolve(process.argv[2]);
// A pass adds to the state's trend only if it is asked for metrics.
const SWEEP = ['sweep', '--config', 'config.json', '--metrics-file', 'metrics.prom'];

function record(options: Omit<WorldOptions, 'dir'>, work: (world: World) => Promise<void>) {
  rmSync(RECORDED_DIR, { recursive: true, force: true });
  return inWorld({ ...options, dir: RECORDED_DIR }, work);
}

function copyOut(world: World, from: string, to: string) {
  cpSync(join(world.dir, from), join(OUT, world.provider, to), { recursive: true });
}

function writeOut(world: World, name: string, value: object) {
  const file = join(OUT, world.provider, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `${JSON.stringify(value, null, 2)}\n`);
}

async function runOk(world: World, argv: string[]) {
  const { code, output } = await world.run(argv);
  assert.equal(code, 0, `${argv.join(' ')}: ${output}`);
}

async function recordPlans() {
  for (const plan of PLAN_CASES) {
    await record(plan, async (world) => {
      await preparePlan(world, plan);
      if (plan.config) writeConfig(world, plan.config);
      const where = plan.config ? ['--config', 'config.json'] : world.flags;
      const saved = await world.run([...plan.argv(world), ...where, '--dry-run', '--save-plan', 'plan.json']);
      assert.ok([0, 3].includes(saved.code), saved.output);
      copyOut(world, 'plan.json', `plans/${plan.name}.json`);
      rmSync(join(world.dir, 'config.json'), { force: true });
      const { code, report } = await world.run(['apply', 'plan.json', '--yes']);
      const removed = world.listRemoved();
      console.log(plan.provider, plan.name, report.outcome, removed.length);
      assert.notDeepEqual(removed, []);
      writeOut(world, `plans/${plan.name}.applied.json`, { exitCode: code, outcome: report.outcome, removed });
    });
  }
}

function recordTags(provider: string, name: string, argv: string[]) {
  return record({ provider }, async (world) => {
    const before = structuredClone(world.readTags());
    // The virtual clock would jump to a shorter time limit while a module is being loaded.
    await runOk(world, [...argv, ...world.flags, '--timeout', '30m']);
    const changed = Object.entries(world.readTags()).filter(([key, tags]) => !isDeepStrictEqual(tags, before[key]));
    writeOut(world, `tags/${name}.json`, Object.fromEntries(changed));
  });
}

function recordJournal(provider: string) {
  return record({ provider }, async (world) => {
    for (const line of [
      'prune --older-than 1h --yes',
      'destroy --tag stack=review-41 --yes',
      'destroy --select ci-* --yes',
      `destroy --cluster-id ${RUNNING} --dry-run --save-plan plan.json`,
      'apply plan.json --yes',
      `destroy --cluster-id ${PRODUCTION} --yes`,
    ]) {
      const { code, output } = await world.run([...line.split(' '), ...world.flags]);
      assert.ok([0, 3].includes(code), output);
    }
    copyOut(world, 'cloudreap/journal.jsonl', 'journal.jsonl');
  });
}

async function recordSweep(provider: string) {
  await record({ provider }, async (world) => {
    writeSweepConfig(world);
    await runOk(world, SWEEP);
    copyOut(world, 'state', 'sweeps/marked');
    await pause(15 * 60_000);
    await runOk(world, SWEEP);
    copyOut(world, 'state/journal.jsonl', 'sweeps/finished.jsonl');
    writeOut(world, 'sweeps/finished.json', { removed: world.listRemoved() });
  });
}

/** The cloud refuses every write, so the teardowns have started and failed, and the scene is unchanged. */
function recordFailedSweep(provider: string) {
  return record({ provider }, async (world) => {
    writeSweepConfig(world);
    await runOk(world, SWEEP);
    await pause(11 * 60_000);
    world.front.middleware.push(async ({ write }, next) => (write ? { status: 403, body: 'Forbidden' } : next()));
    assert.equal((await world.run(SWEEP)).code, 1);
    copyOut(world, 'state', 'sweeps/failed');
  });
}

function recordKubernetesSweep() {
  return record({ provider: 'openstack', usesSockets: true }, async (world) => {
    const { hub } = await prepareKubernetesSweep(world);
    hub.put([
      {
        apiVersion: 'hive.openshift.io/v1',
        kind: 'ClusterDeployment',
        metadata: { name: 'ci-a', namespace: 'pool' },
        spec: { installed: true, preserveOnDelete: true, clusterMetadata: { infraID: RUNNING } },
      },
    ]);
    await runOk(world, SWEEP);
    copyOut(world, 'state', 'sweeps/kubernetes');
  });
}

function recordHalfNotifiedSweep() {
  return record({ provider: 'openstack', usesSockets: true }, async (world) => {
    const { env } = await prepareNotifyingSweep(world, 404);
    assert.equal((await world.run(SWEEP, env)).code, 1);
    copyOut(world, 'state/targets', 'sweeps/half-notified/targets');
  });
}

/** Records a try in which the cloud refuses every write, and then what the next try removes. */
function recordJob() {
  return record({ provider: 'openstack', usesSockets: true }, async (world) => {
    world.addSuspect();
    const settings = {
      'settings.yaml': stringify({
        keep: [{ name: 'pvc-golden*' }],
        timeout: '20m',
        loginWait: '1s',
        openstack: { skip: ['key-manager'], rate: { network: 500 }, concurrency: 8 },
      }),
      [`cluster.${RUNNING}.yaml`]: stringify({ alias: [ALIAS], include: [world.bastion], takeSuspected: true }),
    };
    const { namespace, runJob } = await prepareJob(world, { 'cloudreap-settings': settings });
    world.front.middleware.push(async ({ write }, next) => (write ? { status: 403, body: 'Forbidden' } : next()));
    const failed = await runJob();
    assert.equal(failed.code, 1, failed.stderr);
    writeOut(world, 'hive/config-maps.json', {
      'cloudreap-settings': settings,
      [JOB_RECORD]: namespace.dataOf(JOB_RECORD),
    });
    world.front.middleware.pop();
    const finished = await runJob();
    assert.equal(finished.code, 0, finished.stderr);
    writeOut(world, 'hive/finished.json', { removed: world.listRemoved() });
  });
}

assert.equal(JSON.parse(readFileSync('package.json', 'utf8')).version, '0.2.0');
await recordPlans();
for (const provider of PROVIDERS) {
  await recordTags(provider, 'extend', ['extend', STOPPED, '--for', '2d']);
  await recordTags(provider, 'keep', ['keep', STOPPED]);
  await recordJournal(provider);
  await recordSweep(provider);
  await recordFailedSweep(provider);
}
await recordKubernetesSweep();
await recordHalfNotifiedSweep();
await recordJob();
rmSync(RECORDED_DIR, { recursive: true, force: true });
