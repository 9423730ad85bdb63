// Runs every command that an audit prints, each on a fresh copy of its cloud, and compares what the simulator then
// holds with the report's words.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { azure } from '../../providers/azure/entry.ts';
import { openstack } from '../../providers/openstack/entry.ts';
import { vsphere } from '../../providers/vsphere/entry.ts';
import { Front } from '../../simulators/shared/server.ts';
import { describeAction } from '../../src/report/audit/action-words.ts';
import { render } from '../../src/report/formats.ts';
import { specs as azureSpecs } from '../property/azure/spec.ts';
import { buildUpstream } from '../property/azure/upstream.ts';
import { build as buildAzureWorld } from '../property/azure/world.ts';
import * as openStackWorld from '../property/openstack/world.ts';
import { specs as vsphereSpecs } from '../property/vsphere/specs.ts';
import { build as buildVSphereWorld } from '../property/vsphere/world.ts';
import { expectSchema } from '../report/schemas.ts';
import { cli } from '../support/cli.ts';
import { inProcess } from '../support/in-process.ts';
import { onVirtualClock, pause } from '../support/virtual-clock.ts';
import { buildAzure, buildOpenStack, buildVSphere, type MessyCloud } from './messy-clouds.ts';
import { chooseAnswer, splitCommand } from './pasting.ts';

type Build = () => MessyCloud | Promise<MessyCloud>;

const SEED = Number(process.env.PROPERTY_SEED ?? 1);
const CASES = Number(process.env.PROPERTY_CASES ?? 20) / 10;
const DAY = 86_400_000;
const EXIT_CODES = { 'Nothing blocks it': 0, 'It will be blocked': 3, 'It will be incomplete': 1 };

/** Gives `work` a new copy of the cloud, two days after it was built, so that nothing in it is too young to prune. */
function withCopy<Value>(build: Build, work: (cloud: MessyCloud, run: typeof cli) => Promise<Value>) {
  return onVirtualClock(
    async () => {
      const cloud = await build();
      await pause(2 * DAY);
      const io = { env: cloud.env, providers: [inProcess(cloud.entry, new Front(cloud.simulator))] };
      return work(cloud, (argv, more) => cli([...argv, '--format', 'json'], { ...io, ...more }));
    },
    { graceMs: 0 },
  );
}

/** Pastes the command at a terminal, and returns its result with the simulator's view of what it changed. */
function paste(build: Build, command: string) {
  return withCopy(build, async (cloud, run) => {
    const before = cloud.snapshot();
    const argv = splitCommand(command);
    const { code, stdout, stderr } = await run(argv, { answer: chooseAnswer(argv) });
    if (!stdout) throw new Error(`${command}: ${stderr}`);
    const after = cloud.snapshot();
    const listKeys = (entries) =>
      entries
        .map(cloud.keyOf ?? (({ id }) => id))
        .filter((key) => before.has(key) && !cloud.isPart?.(before.get(key)))
        .sort();
    const keys = [...before.keys()].filter((key) => !cloud.isPart?.(before.get(key))).sort();
    return {
      code,
      result: JSON.parse(stdout),
      listKeys,
      gone: keys.filter((key) => !after.has(key)),
      changed: keys.filter((key) => after.has(key) && after.get(key) !== before.get(key)),
    };
  });
}

const audit = (build: Build) =>
  withCopy(build, async ({ entry, flags = [] }, run) =>
    expectSchema('audit', (await run(['audit', '--provider', entry.name, ...flags])).json()),
  );

function readCount(words: string, verb: string) {
  return words.includes(`${verb} `) && words !== 'Deletes nothing.'
    ? Number(new RegExp(`${verb} (\\d+) resources`).exec(words)?.[1] ?? 1)
    : 0;
}

async function checkAction(build: Build, action) {
  const { change, verdict } = describeAction(action, false);
  const { code, result, gone, changed, listKeys } = await paste(build, action.command);
  const { effect } = action;
  const inState = (...states: string[]) => result.resources.filter(({ state }) => states.includes(state));
  const story = `${action.command}\n${change} ${verdict}`;
  expect(
    {
      code,
      deleted: inState('deleted').length,
      tagged: inState('tagged').length,
      left: inState('blocked', 'held', 'failed', 'left').length,
      losesData: inState('deleted').some(({ holdsData }) => holdsData),
      gone,
    },
    story,
  ).toEqual({
    code: Object.entries(EXIT_CODES).find(([words]) => verdict.startsWith(words))[1],
    deleted: readCount(change, 'Deletes'),
    tagged: readCount(change, 'Tags'),
    left: readCount(verdict, 'will leave'),
    losesData: change.includes('Data that would be lost'),
    gone: listKeys([...effect.delete, ...effect.detach]),
  });
  expect(
    inState('deleted')
      .map(({ key }) => key)
      .sort(),
    story,
  ).toEqual(effect.delete.map(({ key }) => key).sort());
  if (action.type === 'repair') expect(changed.length, story).toBe(effect.tag.length);
}

/** CSV and JSON also give the destroy of each cluster that is alive. Its words are a warning, and its list of resources. */
async function checkClusterCommand(build: Build, { command, caution, resources }) {
  const { gone, listKeys } = await paste(build, command);
  expect(caution).toContain('destroys the whole cluster');
  expect(gone, command).toEqual(listKeys(resources.filter(({ state }) => state === 'planned')));
}

describe.each([
  ['OpenStack', buildOpenStack, ['idle', 'leftovers', 'orphans', 'repair', 'review', 'stopped', 'suspected']],
  ['Azure', buildAzure, ['idle', 'leftovers', 'orphans', 'review', 'stopped', 'suspected']],
  ['vSphere', buildVSphere, ['idle', 'leftovers', 'repair', 'review', 'stopped']],
])('the commands that an audit prints on %s', (_name, build, types) => {
  it('do what the report says, in every format', async () => {
    const report = await audit(build);
    const actions = report.actions.filter(({ command }) => command);
    expect([...new Set(report.actions.map(({ type }) => type))].sort()).toEqual(types);
    expect(actions.map(({ effect }) => effect.outcome)).toContain('blocked');
    for (const action of actions) await checkAction(build, action);

    const commands = new Set(actions.map(({ command }) => command));
    const alive = report.clusters.filter(({ command }) => command && !commands.has(command));
    for (const cluster of alive) await checkClusterCommand(build, cluster);
    for (const format of ['text', 'markdown', 'html', 'csv', 'json'] as const) {
      const text = (await render(report, format)).replace(/<\/?span[^>]*>/g, '');
      const printed = new Set(text.match(/cloudreap [a-z]+ --[^"<,\n]*/g));
      const expected = new Set([...commands, ...(/csv|json/.test(format) ? alive.map(({ command }) => command) : [])]);
      expect(printed, format).toEqual(expected);
      for (const action of format === 'json' ? [] : actions) {
        const { change, verdict } = describeAction(action, false);
        for (const words of [change, verdict]) expect(text.replaceAll('\\', ''), format).toContain(words);
      }
    }
  });
});
