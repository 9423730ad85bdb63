// What a script can count on, and what a person sees at the prompt.
import { describe, expect, it } from 'vitest';
import { seedPersistentVolume, seedRegistry } from '../../simulators/openstack/producers.ts';
import { expectSchema } from '../report/schemas.ts';
import { A, B, tenant } from '../tenant/support.ts';

describe('--log-format', () => {
  const linesOf = async (argv: string[]) => {
    const { text, dead } = tenant();
    dead(A);
    return (await text([...argv, '--log-level', 'debug'])).stderr.trimEnd().split('\n');
  };

  it.each([
    [['destroy', '--cluster-id', A, '--yes', '--log-format', 'json'], 'Connected to'],
    [['--log-format=json', 'destroy', '--yes'], 'name the cluster'],
    [['destroy', '--typo', '--log-format', 'json'], 'unknown option'],
  ])('makes every line of %j JSON', async (argv, words) => {
    const lines = (await linesOf(argv)).map((line) => JSON.parse(line));
    expect(lines.filter(({ level, time, msg }) => !(level && time && msg))).toEqual([]);
    expect(lines.map(({ msg }) => msg).join()).toContain(words);
  });

  it('makes none of them JSON as text', async () => {
    const lines = await linesOf(['destroy', '--cluster-id', A, '--yes', '--log-format', 'text']);
    expect(lines.filter((line) => line.startsWith('{'))).toEqual([]);
    expect(lines).toContainEqual(expect.stringMatching(/Z debug request service=network request="GET .*" status=200$/));
  });
});

it.each([
  [['destroy', '--typo', '--format=json'], {}, 'unknown option'],
  [['explain', '--format', 'json'], {}, 'missing required argument'],
  [['audit', '--config', 'absent.yaml', '--format', 'json'], {}, 'does not exist'],
  [['audit', '--format', 'json', '--out', 'report.json'], { OS_PASSWORD: 'hunter22' }, '401'],
])('exit 2 of %j prints one JSON object', async (argv, env, why) => {
  const { text, as } = tenant();
  const result = await text(argv, { env: { ...as('demo').env, ...env } });
  expect([result.code, expectSchema('error', result.json())]).toMatchObject([
    2,
    { exitCode: 2, message: expect.stringContaining(why) },
  ]);
  expect(result.stdout).not.toContain('hunter22');
});

describe('the plan at the prompt', () => {
  it('starts with the state, the age and the data, and says whose an --include is', async () => {
    const { text, running, dead, seed } = tenant();
    running(A);
    for (const size of [100, 20]) seedPersistentVolume(seed, A, `pvc-${size}`, size);
    seedRegistry(seed, A, 1);
    const included = [dead(B).apiPort, seed.volume({ name: 'scratch', size: 5 })];
    const { stderr } = await text(['destroy', '--cluster-id', A, ...included.flatMap(({ id }) => ['--include', id])], {
      answer: 'no',
    });
    expect(stderr.split('\n').slice(2, 4)).toEqual([
      'The cluster is running, and is 1d old.',
      'Data that would be lost: 125 GB in 3 resources, and 1 resource of unknown size.',
    ]);
    expect(stderr).toContain(`port ${B}-api-port with --include. It belongs to cluster ${B}`);
    expect(stderr).toContain('volume scratch with --include. It does not belong to any cluster');
  });

  it('groups a long plan, names all data and blocks, and repeats its start', async () => {
    const { text, dead, seed } = tenant();
    const { workers } = dead(A, seed, { workers: 200 });
    const volumes = Array.from({ length: 60 }, (_, n) => seedPersistentVolume(seed, A, `pvc-${n}-x`, 10));
    const locked = workers
      .slice(0, 15)
      .map(({ server }) => Object.assign(server, { locked_by: 'owner', status: 'SHUTOFF' }));
    const { stderr } = await text(['destroy', '--cluster-id', A], { answer: 'no' });
    expect([...volumes, ...locked].filter(({ name }) => !stderr.includes(name))).toEqual([]);
    expect(stderr.split('\n').length).toBeLessThan(160);
    expect(stderr.match(/Data that would be lost: 600 GB in 60 resources/g)).toHaveLength(2);
  });
});
