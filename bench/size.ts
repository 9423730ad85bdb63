import { seedRegistry } from '../simulators/openstack/producers.ts';
import { startOpenStack } from '../simulators/openstack/index.ts';
import { clusterId } from './clouds.ts';
import { amount, type Figure, type Part } from './part.ts';
import { runProgram, type Usage } from './program.ts';
import { lacksRelease, RELEASE, withRelease } from './release.ts';
import { CLOUDS } from './table/clouds.ts';
import { type Cost, onStage, RATE, type Stage } from './table/stage.ts';

const RESOURCES = 100_000;
const OBJECTS = 100_000;
/** The limit for an audit's peak resident memory, with Node's default settings. */
const MAX_AUDIT_MB = 1024;
const JSON_FORMAT = ['--format', 'json'];

async function audit(stage: Stage, main?: string): Promise<Cost & { resources: number }> {
  const cost = await stage.runBuild(main, 'audit', ...JSON_FORMAT);
  const [{ resources }] = JSON.parse(cost.stdout).targets;
  if (resources < RESOURCES) throw new Error(`an audit found only ${resources} resources`);
  return { ...cost, resources, stdout: '' };
}

async function plan(stage: Stage, ...argv: string[]): Promise<Cost> {
  const cost = await stage.run(...argv, '--dry-run', ...JSON_FORMAT);
  const planned = JSON.parse(cost.stdout).resources.filter(({ state }) => state === 'planned').length;
  if (planned < RESOURCES / 2) throw new Error(`${argv[0]} planned only ${planned} deletions`);
  return { ...cost, stdout: '' };
}

function compareCpu(name: string, { cpuSeconds, peakMb }: Usage, factor: number, other: Usage, whose: string): Figure {
  const basis = `${factor} x the ${amount(other.cpuSeconds, 's')} of ${whose}; ${amount(peakMb, 'MB')}`;
  return {
    name: `${name}: CPU`,
    value: cpuSeconds,
    unit: 's',
    must: 'at most',
    limit: factor * other.cpuSeconds,
    basis,
  };
}

async function measureCloud(cloud: string, stage: Stage, release: string): Promise<Figure[]> {
  const [released, ours] = [await audit(stage, release), await audit(stage)];
  const selected = await plan(stage, 'destroy', '--select', 'ci-*', '--state', 'running');
  const purged = await plan(
    stage,
    'purge',
    ...stage.toPlaceFlags('clusters'),
    '--state',
    'running',
    '--older-than',
    '1h',
    '--data',
  );
  const name = `${cloud}, an audit of ${amount(ours.resources)} resources`;
  const basis = `${RELEASE} took ${amount(released.peakMb, 'MB')}`;
  return [
    { name: `${name}: memory`, value: ours.peakMb, unit: 'MB', must: 'at most', limit: MAX_AUDIT_MB, basis },
    compareCpu(name, ours, 0.75, released, RELEASE),
    compareCpu(`${cloud}, destroy --select --dry-run`, selected, 1.5, ours, 'that audit'),
    compareCpu(`${cloud}, purge --dry-run`, purged, 1.5, ours, 'that audit'),
  ];
}

async function emptyContainer(objects: number): Promise<Usage> {
  const { cloud, env, close } = await startOpenStack();
  try {
    seedRegistry(cloud.seed(), clusterId(0), objects);
    const usage = await runProgram(['destroy', '--cluster-id', clusterId(0), '--yes', '--rate', String(RATE)], env);
    if (cloud.tables.container.all().length) throw new Error('the container is left');
    return usage;
  } finally {
    await close();
  }
}

async function* containerFigures(): AsyncIterable<Figure> {
  const { peakMb: base } = await emptyContainer(OBJECTS / 5);
  const { peakMb: value } = await emptyContainer(OBJECTS);
  const name = `a container of ${amount(OBJECTS)} objects: memory`;
  const basis = `1.25 x the ${amount(base, 'MB')} of a fifth`;
  yield { name, value, unit: 'MB', must: 'at most', limit: 1.25 * base, basis };
}

export const size: Part = {
  name: 'size',
  about: 'the built program on the simulated clouds: its peak resident memory and its CPU time',
  lacks: async () => lacksRelease(),
  async *measure() {
    for (const cloud of Object.keys(CLOUDS))
      yield* await withRelease((release) =>
        onStage(cloud, 'many clusters', RESOURCES, (stage) => measureCloud(cloud, stage, release)),
      );
    yield* containerFigures();
  },
};
