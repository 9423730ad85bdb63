// What the table runs. Each row checks its result, because the time of an incorrect run means nothing.
import { writeFileSync } from 'node:fs';
import { USER_TAG } from './clouds.ts';
import { cleanUpAfterCluster } from './controller-pass.ts';
import { FIRST, type Shape } from './shapes.ts';
import { type Cost, RATE, type Stage } from './stage.ts';

export interface Row {
  name: string;
  /** By default the row is run on every shape. */
  shape?: Shape;
  /** Such rows share one cloud. Each of the others gets a new one. */
  onlyReads?: boolean;
  measure(stage: Stage): Promise<Cost>;
}

const TAG = `${USER_TAG.key}=${USER_TAG.value}`;
const SELECT = ['--select', 'ci-*', '--state', 'running'];
const OF_FIRST = new RegExp(`^${FIRST}`);
const OF_CLUSTERS = /^ci-/;
const ORPHANS = new RegExp(`^${FIRST}-(worker-)?orphan`);
const MACHINES = /-(master|worker)-(?!orphan)/;
const TAGGED = /^tagged-/;
const UNTAGGED = /^loose-/;
const LOOSE = /^(tagged|loose)-/;

async function expectOutput(pattern: RegExp, run: Promise<Cost>): Promise<Cost> {
  const cost = await run;
  if (!pattern.test(cost.stdout)) throw new Error(`the output lacks ${pattern}: ${cost.stdout.slice(0, 300)}`);
  return cost;
}

function read(name: string, run: (stage: Stage) => Promise<Cost>, shape?: Shape, says = /ci-\d{4}-x7k2p/): Row {
  return { name, shape, onlyReads: true, measure: (stage) => expectOutput(says, run(stage)) };
}

function change(name: string, says: RegExp, run: (stage: Stage) => Promise<Cost>, shape?: Shape): Row {
  return { name, shape, measure: (stage) => expectOutput(says, run(stage)) };
}

function remove(name: string, gone: RegExp, kept: RegExp, run: (stage: Stage) => Promise<Cost>, shape?: Shape): Row {
  return { name, shape, measure: (stage) => stage.expectDeletion(gone, kept, () => run(stage)) };
}

function purge(stage: Stage, ...flags: string[]): Promise<Cost> {
  return stage.run('purge', ...stage.toPlaceFlags('loose'), '--older-than', '1h', '--data', ...flags);
}

function sweep(stage: Stage, ...flags: string[]): Promise<Cost> {
  const { provider, settings, env } = stage.cloud;
  const target = { name: 'ci', provider, ...settings, rate: RATE, sweep: { select: ['ci-*'], ttl: '8h', grace: 0 } };
  const limits = { clusters: stage.size, resources: 2 * stage.size };
  const config = stage.toPath('config.json');
  writeFileSync(config, JSON.stringify({ targets: [target], limits, state: { dir: stage.toPath('state') } }));
  return stage.runBare(['sweep', '--config', config, ...flags], env);
}

const COMMANDS: Row[] = [
  read('audit', (stage) => stage.run('audit', '--kubeconfig', stage.kubeconfig)),
  read('list', (stage) => stage.run('list')),
  read('list --resources', (stage) => stage.run('list', '--resources')),
  read('explain', (stage) => stage.run('explain', stage.cluster.resource)),
  remove('destroy', OF_FIRST, LOOSE, (stage) => stage.run('destroy', FIRST, '--yes')),
  remove('destroy --select', OF_CLUSTERS, LOOSE, (stage) => stage.run('destroy', ...SELECT, '--yes')),
  remove('destroy --tag', TAGGED, UNTAGGED, (stage) => stage.run('destroy', '--tag', TAG, '--yes')),
  remove('apply', OF_FIRST, LOOSE, async (stage) => {
    const plan = stage.toPath('plan.json');
    await stage.run('destroy', FIRST, '--kubeconfig', stage.kubeconfig, '--dry-run', '--save-plan', plan);
    return stage.run('apply', plan, '--yes');
  }),
  remove('prune', ORPHANS, MACHINES, (stage) => stage.run('prune', '--kubeconfig', stage.kubeconfig, '--yes')),
  remove('purge', LOOSE, MACHINES, (stage) => purge(stage, '--yes')),
  change('repair', /"repaired"/, (stage) => stage.run('repair', '--yes', '--format', 'json')),
  change('extend', /cloudreap-not-before=/, (stage) => stage.run('extend', FIRST, '--for', '2d')),
  // The first pass gives notice, and the second destroys.
  remove('sweep', OF_CLUSTERS, LOOSE, (stage) => sweep(stage).then(() => sweep(stage))),
  { name: 'controller --once', measure: cleanUpAfterCluster },
];

const REPORT_FORMATS = ['text -v', 'json', 'csv', 'markdown', 'html'];

function inFormats(
  name: string,
  formats: string[],
  shape: Shape,
  run: (stage: Stage, ...flags: string[]) => Promise<Cost>,
  says?: RegExp,
): Row[] {
  return formats.map((format) =>
    read(`${name} --format ${format}`, (stage) => run(stage, '--format', ...format.split(' ')), shape, says),
  );
}

const command =
  (...argv: string[]) =>
  (stage: Stage, ...flags: string[]) =>
    stage.run(...argv, ...flags);

const FORMATS: Row[] = [
  ...inFormats('audit', REPORT_FORMATS, 'many clusters', command('audit')),
  ...inFormats('list --resources', ['json', 'csv'], 'mostly untagged', command('list', '--resources')),
  ...inFormats('destroy --dry-run', REPORT_FORMATS, 'one huge cluster', command('destroy', FIRST, '--dry-run')),
  ...inFormats(
    'destroy --select --dry-run',
    ['json', 'html'],
    'many clusters',
    command('destroy', ...SELECT, '--dry-run'),
  ),
  ...inFormats(
    'purge --dry-run',
    ['html'],
    'mostly untagged',
    (stage, ...flags) => purge(stage, '--dry-run', ...flags),
    /loose-1/,
  ),
  ...inFormats('sweep --dry-run', ['json', 'html'], 'many clusters', (stage, ...flags) =>
    sweep(stage, '--dry-run', ...flags),
  ),
];

const LIBRARY: Row[] = [
  read('library audit', (stage) => stage.call('audit'), 'mostly untagged'),
  read('library plan', (stage) => stage.call('plan', { select: ['ci-*'], states: ['running'] }), 'many clusters'),
  remove('library destroy', TAGGED, UNTAGGED, (stage) => stage.call('destroy', { tags: [TAG] }), 'mostly untagged'),
  remove(
    'library apply',
    OF_FIRST,
    LOOSE,
    async (stage) => {
      await stage.call('plan', { cluster: FIRST, savePlan: stage.toPath('plan.json') });
      return stage.call('apply', { file: stage.toPath('plan.json') });
    },
    'many clusters',
  ),
  remove(
    'library prune',
    ORPHANS,
    MACHINES,
    (stage) => stage.call('prune', { kubeconfigs: [stage.kubeconfig] }),
    'one huge cluster',
  ),
  remove(
    'library purge',
    LOOSE,
    MACHINES,
    (stage) => stage.call('purge', { within: stage.cloud.places.loose, olderThanMs: 3_600_000, data: true }),
    'many clusters',
  ),
  change('library repair', /"repaired"/, (stage) => stage.call('repair', { cluster: FIRST }), 'many clusters'),
  change(
    'library extend',
    /"notBefore"/,
    (stage) => stage.call('extend', { cluster: FIRST, forMs: 86_400_000 }),
    'one huge cluster',
  ),
];

export const ROWS: Row[] = [...COMMANDS, ...FORMATS, ...LIBRARY];
