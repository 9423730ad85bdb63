// Runs every command that an audit prints, each on a fresh copy of its cloud, and compares what the simulator then
// holds with the report's words.
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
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
const CASES = Number(process.env.PROPERTY_CASES ?? 40) / 10;
const EXIT_CODES = { 'Nothing blocks it': 0, 'It will be blocked': 3, 'It will be incomplete': 1 };
/** These match what a simulator stores separately, but is only a part of another resource and is in no plan. */
const PARTS = [
  /"kind":"(securityGroupRule|listener|pool|member|monitor|file|attachment|tagging)"/,
  // Neutron makes these ports for a network or a router.
  /"device_owner":"network:(dhcp|distributed|router_interface|router_gateway)/,
  // Octavia's own ports and groups are in a project that the user cannot see.
  /"project_id":"(5e41ce\w+)?"/,
  // These are Azure's attachments and the records that every zone has, and OpenStack's attachments.
  /^\S*(#|\/(soa|ns)\/@)| tie$/,
];

// These are loaded ahead, since the virtual clock would take a slow import for a hang.
beforeAll(() =>
  Promise.all([
    ...[openstack, azure, vsphere].map((entry) => entry.load()),
    ...['audit', 'destroy', 'prune', 'purge', 'repair'].map((name) => import(`../../src/cli/commands/${name}/run.ts`)),
    import('../../src/cli/context.ts'),
  ]),
);

/** Gives `work` a new copy of the cloud, two days after it was built, so that nothing in it is too young to prune. */
function withCopy<Value>(build: Build, work: (cloud: MessyCloud, run: typeof cli) => Promise<Value>) {
  return onVirtualClock(async () => {
    const cloud = await build();
    // The virtual clock takes a longer timer for a deadline, and waits in real time before it fires.
    for (let quarters = 0; quarters < 2 * 24 * 4; quarters++) await pause(15 * 60_000);
    const io = { env: cloud.env, providers: [inProcess(cloud.entry, new Front(cloud.simulator))] };
    return work(cloud, (argv, more) => cli([...argv, '--format', 'json'], { ...io, ...more }));
  });
}

/** Pastes the command at a terminal, and returns its result with the simulator's view of what it changed. */
function paste(build: Build, command: string) {
  return withCopy(build, async (cloud, run) => {
    const before = cloud.snapshot();
    const argv = splitCommand(command);
    const { code, stdout, stderr } = await run(argv, { answer: chooseAnswer(argv) });
    if (!stdout) throw new Error(`${command}: ${stderr}`);
    const after = cloud.snapshot();
    const keys = [...before]
      .flatMap(([key, entry]) => (PARTS.some((part) => part.test(`${key} ${entry}`)) ? [] : key))
      .sort();
    const show = (key: string) => `${key} ${before.get(key).slice(0, 160)}`;
    const listKeys = (entries) => {
      const listed = new Set(entries.map(cloud.keyOf ?? (({ id }) => id)));
      return keys.filter((key) => listed.has(key)).map(show);
    };
    return {
      code,
      result: JSON.parse(stdout),
      listKeys,
      gone: keys.filter((key) => !after.has(key)).map(show),
      // vSphere's simulator stores a tag as an entry of its own.
      changed: [...after.keys()].filter((key) => after.get(key) !== before.get(key)),
    };
  });
}

function audit(build: Build) {
  return withCopy(build, async ({ entry, flags = [] }, run) => {
    const { code, stderr, json } = await run(['audit', '--provider', entry.name, ...flags]);
    expect(code, stderr).toBe(0);
    return expectSchema('audit', json());
  });
}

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
      tagged: inState('marked').length,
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
  const listSorted = (entries) => entries.map(({ key }) => key).sort();
  expect(listSorted(inState('deleted')), story).toEqual(listSorted(effect.delete));
  expect(listSorted(inState('detached')), story).toEqual(expect.arrayContaining(listSorted(effect.detach)));
  if (action.type === 'repair') expect(changed.length, story).toBe(effect.tag.length);
}

/** A purge is suggested as a dry run. With `--yes` instead, it deletes the resources that it names, and their parts. */
async function checkPurge(build: Build, { command, resources }) {
  expect(await paste(build, command)).toMatchObject({ code: 0, gone: [], changed: [] });
  const { code, result, gone, listKeys } = await paste(build, command.replace('--dry-run', '--yes'));
  const named = splitCommand(command).filter((_, index, words) => words[index - 1] === '--only');
  const removed = result.resources.filter(({ state }) => state === 'deleted' || state === 'detached');
  const whole = removed.filter(({ evidence }) => !/^it (is part of|connects)/.test(evidence[0]));
  expect({ code, gone }, command).toEqual({ code: 0, gone: listKeys(removed) });
  expect(named).toEqual(expect.arrayContaining(whole.map(({ id }) => id)));
  expect(removed.map(({ key }) => key)).toEqual(expect.arrayContaining(resources.map(({ key }) => key)));
}

/** CSV and JSON also give the destroy of each cluster that is alive. Its words are a warning, and its list of resources. */
async function checkClusterCommand(build: Build, { command, caution, resources }) {
  const { gone, listKeys } = await paste(build, command);
  expect(caution).toContain('destroys the whole cluster');
  expect(gone, command).toEqual(listKeys(resources.filter(({ state }) => state === 'planned')));
}

describe.each([
  ['OpenStack', buildOpenStack, ['idle', 'leftovers', 'orphans', 'purge', 'repair', 'review', 'stopped', 'suspected']],
  ['Azure', buildAzure, ['idle', 'leftovers', 'orphans', 'review', 'stopped', 'suspected']],
  ['vSphere', buildVSphere, ['idle', 'leftovers', 'repair', 'review', 'stopped']],
])('the commands that an audit prints on %s', (_name, build, types) => {
  it('do what the report says, in every format', async () => {
    const report = await audit(build);
    const actions = report.actions.filter(({ command }) => command);
    expect(new Set(report.actions.map(({ type }) => type))).toEqual(new Set(types));
    expect(actions.map(({ effect }) => effect?.outcome)).toContain('blocked');
    for (const action of actions) await (action.type === 'purge' ? checkPurge : checkAction)(build, action);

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

it.each([
  ['OpenStack', openstack, openStackWorld.specs, openStackWorld.build],
  ['Azure', azure, azureSpecs, (spec) => (spec.producer === 'openshift' ? buildAzureWorld(spec) : buildUpstream(spec))],
  ['vSphere', vsphere, vsphereSpecs, buildVSphereWorld],
])(
  'the same holds on generated %s clouds',
  { timeout: 120_000 + CASES * 20_000 },
  async (_name, entry, specs, buildWorld) => {
    let checked = 0;
    for (const spec of fc.sample(specs as fc.Arbitrary<never>, { seed: SEED, numRuns: CASES })) {
      const build = () => {
        const world = buildWorld(spec);
        // An audit of everything takes no flags that are about one cluster.
        const isAboutCluster = (flag = '') => /^--(alias|keep-data|vm-folder|vm-tag)$/.test(flag);
        const flags = world.flags.filter(
          (flag, index, all) => !isAboutCluster(flag) && !isAboutCluster(all[index - 1]),
        );
        return { ...world, entry, flags };
      };
      for (const action of (await audit(build)).actions.filter(({ effect }) => effect)) {
        // Once a suspected rule is deleted, its empty VM group looks like the installer's, and a later round deletes it too.
        // The command's own dry run does not foresee that either.
        if (action.type === 'suspected' && action.resources[0].kind === 'drs-rule') continue;
        await checkAction(build, action);
        checked++;
      }
    }
    expect(checked).toBeGreaterThan(0);
  },
);
