import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { describe, expect, it, onTestFinished } from 'vitest';
import { providers } from '../../../providers/index.ts';
import { demos } from '../../../simulators/index.ts';
import { expectSchema } from '../../report/schemas.ts';
import { cli, scratchDir } from '../../support/cli.ts';
import { DEAD, tenant } from './scenes.ts';

function scripted(cloud = tenant()) {
  const seen = { closed: false, envs: [] };
  const connect = async (request, host) => {
    seen.envs.push(host.env);
    return (await cloud.entry.load()).connect(request, host);
  };
  const provider = { ...cloud.entry, load: async () => ({ ...(await cloud.entry.load()), connect }) };
  const close = async () => void (seen.closed = true);
  const memory = async () => ({ story: 'A story.', cluster: DEAD, env: { OWN: '1' }, flags: [], close });
  return { seen, io: { providers: [provider], demos: { memory }, env: { OS_CLOUD: 'production' } } };
}

describe('the demo', () => {
  it("audits, plans and destroys, with nothing of the user's environment", async () => {
    const cloud = tenant();
    const [{ seen, io }, cwd] = [scripted(cloud), scratchDir()];
    const { code, stdout } = await cli(['demo', '--provider', 'memory', '--out', 'report.html'], { ...io, cwd });
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(/Checked 2 clusters.*Plan: .*Destroyed: .*\$ cloudreap list\n.*\nlive-/s),
    ]);
    expect(readFileSync(join(cwd, 'report.html'), 'utf8')).toContain('dead-net');
    expect(seen).toEqual({
      closed: true,
      envs: Array(5).fill({
        OWN: '1',
        CLOUDREAP_CONFIG: 'none',
        XDG_STATE_HOME: expect.stringContaining('cloudreap-demo-'),
      }),
    });
  });

  it('fits two screens, deletes ports before their servers, and leaves the neighbour whole', async () => {
    const chunks: string[] = [];
    const screen = new PassThrough().on('data', (chunk) => chunks.push(String(chunk)));
    const { code } = await cli(['demo'], { stdout: screen, stderr: screen, env: { COLUMNS: '100' } });
    const output = chunks.join('');
    expect([code, output.split('\n').length <= 100], output).toEqual([0, true]);
    expect(output).toMatch(/Deleted port \S+-master-0-0\n.*Deleted server \S+-master-0\n/s);
    expect(output).toMatch(/Plan: (\d+) to delete.*Starting: \1 to delete.*Destroyed: \1 deleted/s);
    expect(output).toMatch(/staging-m4n5q +running +2d +(\d+) .*staging-m4n5q +running +2d +5 +\1 /s);
  });

  it('stops at a command that fails, and fails with it', async () => {
    const cloud = tenant();
    cloud.unreadable.add('volume');
    const { seen, io } = scripted(cloud);
    expect([(await cli(['demo', '--provider', 'memory'], io)).code, cloud.writes, seen.closed]).toEqual([1, [], true]);
  });

  it('names the clouds that it has', async () => {
    const { code, stderr } = await cli(['demo', '--provider', 'constructor']);
    expect([code, stderr]).toEqual([2, expect.stringContaining('Choose from openstack')]);
  });
});

describe.each(providers.map(({ name }) => name))('on the simulated %s', (name) => {
  it('doctor, audit, explain, a saved plan and apply agree, and fit their schemas', async () => {
    const { env, flags, cluster, close } = await demos[name]();
    onTestFinished(close);
    const cwd = scratchDir();
    const run = async (schema: string, ...argv: string[]) => {
      const result = await cli([...argv, '--format', 'json'], { env, cwd });
      expect(result.code, result.stderr + result.stdout.slice(0, 2000)).toBe(0);
      return expectSchema(schema, result.json());
    };
    const keys = (entries, state: string): string[] =>
      entries.flatMap((entry) => (entry.state === state ? [entry.key] : []));

    await run('doctor', 'doctor', ...flags);
    const before = await run('audit', 'audit', ...flags);
    const plan = await run(
      'plan',
      'destroy',
      '--cluster-id',
      cluster,
      '--dry-run',
      '--save-plan',
      'plan.json',
      ...flags,
    );
    expectSchema('saved-plan', JSON.parse(readFileSync(join(cwd, 'plan.json'), 'utf8')));
    const planned = keys(plan.resources, 'planned').sort();
    expect(keys(before.clusters.find(({ id }) => id === cluster).resources, 'planned').sort()).toEqual(planned);
    const explained = await run('explain', 'explain', planned[0], ...flags);
    expect(explained.resources).toMatchObject([{ cluster, state: 'planned' }]);

    const { resources } = await run('plan', 'apply', 'plan.json', '--yes');
    expect([...keys(resources, 'deleted'), ...keys(resources, 'detached')].sort()).toEqual(planned);
    const sizes = ({ clusters }) => clusters.map(({ id, total }) => [id, total]);
    expect(sizes(await run('audit', 'audit', ...flags))).toEqual(sizes(before).filter(([id]) => id !== cluster));
  });
});
