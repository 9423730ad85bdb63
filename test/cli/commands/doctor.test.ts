import { describe, expect, it } from 'vitest';
import { configWith, fileWith, json, sites, tenant, text } from './scenes.ts';

const statuses = ({ checks }) => checks.map(({ target = '', name, status }) => `${target} ${name} ${status}`.trim());

describe('doctor', () => {
  it('passes a sound setup, and writes nothing', async () => {
    const cloud = tenant();
    const report = await json(cloud, ['doctor', '--skip', 'storage']);
    expect([report.exitCode, cloud.writes]).toEqual([0, []]);
    expect(statuses(report)).toEqual([
      'config ok',
      'memory login ok',
      'memory main ok',
      'memory storage skipped',
      'memory scan ok',
    ]);
  });

  it('names the service that cannot be read, and what to do', async () => {
    const cloud = tenant();
    cloud.unreadable.add('volume');
    const { code, stdout } = await text(cloud, ['doctor']);
    expect([code, stdout]).toEqual([
      1,
      expect.stringMatching(/failed +storage .*HTTP 500\n[^]*What to do:\n +storage in memory: .*--skip storage/),
    ]);
  });

  it('goes on after a failed login', async () => {
    const report = await json(sites({ a: tenant() }), ['doctor', '--config', configWith(['down', 'a'])]);
    expect([report.exitCode, statuses(report)]).toEqual([
      2,
      expect.arrayContaining(['down login failed', 'a scan ok']),
    ]);
    expect(report.checks[1].remedy).toContain('credentials');
  });

  it('reports each mistake in a config as a failed check', async () => {
    const report = await json(sites({}), ['doctor', '--config', fileWith('tarjets: []\n', 'config.yaml')]);
    expect([report.exitCode, statuses(report)]).toEqual([2, ['config failed', 'config failed']]);
    expect(report.checks.map(({ detail }) => detail).join()).toContain('config.yaml:1: tarjets');
  });

  it('says when it did not check the targets of a found config', async () => {
    const env = { CLOUDREAP_CONFIG: configWith(['down']), SITE: 'a' };
    const report = await json(sites({ a: tenant() }), ['doctor'], { env });
    expect(statuses(report).slice(0, 3)).toEqual(['config ok', 'targets skipped', 'memory login ok']);
    expect(report.checks[1].remedy).toContain(`--config ${env.CLOUDREAP_CONFIG}`);
  });

  it('warns of a keep rule that matches nothing in any target', async () => {
    const keep = [{ name: 'scratch' }, { name: 'scartch' }];
    const { checks, exitCode } = await json(sites({ a: tenant() }), [
      'doctor',
      '--config',
      configWith(['a'], { keep }),
    ]);
    const warnings = checks.filter(({ name }) => name === 'keep rule');
    expect([exitCode, warnings]).toMatchObject([
      0,
      [{ status: 'warning', detail: expect.stringContaining('scartch') }],
    ]);
  });
});
