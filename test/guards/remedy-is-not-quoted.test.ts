import { execFileSync, spawnSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { seedCluster, seedPersistentVolume } from '../../simulators/openstack/producers.ts';
import { quoteArgument } from '../../src/plugin/index.ts';
import { ID, openProject, SMALL } from './openstack-project.ts';

describe('a suggested flag or command', () => {
  it("quotes a controller's name from the cloud", async () => {
    const { seed, run } = openProject();
    seed.attach(seedPersistentVolume(seed, 'r&d;date', 'pvc-1'), seedCluster(seed, ID, SMALL).workers[0].server);
    const { stdout } = await run(['destroy', '--cluster-id', ID, '--dry-run']);
    expect(stdout).toContain(`--alias 'r&d;date'`);
    expect(stdout).not.toContain('--alias r&d');
  });

  it("quotes a cluster id from the user's own tag", async () => {
    const { seed, run, withConfig } = openProject();
    seed.volume({ name: 'one', metadata: { 'ci-job': 'job-$(date)', 'cloudreap-keep': 'whole-cluster' } });
    seed.volume({ name: 'two', metadata: { 'ci-job': 'job-$(date)' } });
    const { stdout } = await run(['explain', 'two', ...withConfig({ marks: ['ci-job'] }), '--target', 'ci']);
    expect(stdout).toContain(`cloudreap unkeep 'job-$(date)'`);
  });

  it.each(['plain-id', "it's", '$(date) `date`', '[LocalDS_0] kubevols/a.vmdk', '~', '=a', '*', ''])(
    'gives a shell %j as one unchanged word',
    (value) => {
      expect(execFileSync('sh', ['-c', `printf '<%s>' ${quoteArgument(value)}`]).toString()).toBe(`<${value}>`);
    },
  );

  it.each(['a\nb', 'a\\', 'a\u202eb', '\u2019; date', '--yes'])('does not run with %j in it', (value) => {
    const { status, stdout } = spawnSync('sh', ['-c', `echo ${quoteArgument(value)}`]);
    expect([status === 0, stdout.toString()]).toEqual([false, '']);
  });
});
