import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { seedCluster } from '../../../../simulators/vsphere/seed.ts';
import { LOGIN } from '../../../../simulators/vsphere/simulator.ts';
import { cli, scratchDir } from '../../../support/cli.ts';
import { before, calls, destroy, expectExit, ID, installDir, run, type Start } from '../site.ts';

export function loginScenarios(start: Start) {
  it('sends nothing to a vCenter with a wrong thumbprint or an unknown CA', async () => {
    const site = await start();
    const untrusting = { env: { ...site.env, GOVC_TLS_CA_CERTS: '' } };
    const wrong = ['--vcenter-thumbprint', 'ab'.repeat(32)];
    for (const env of [site.env, { ...site.env, GOVC_INSECURE: '1' }]) {
      expect(await destroy({ env }, ...wrong)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining(site.thumbprint),
      });
    }
    expect(await destroy(untrusting)).toMatchObject({ code: 2, stderr: expect.stringContaining('GOVC_TLS_CA_CERTS') });
    expect(site.front.log).toEqual([]);
    expectExit(await destroy(untrusting, '--vcenter-thumbprint', site.thumbprint), 0);
    expectExit(await destroy({ env: { ...untrusting.env, GOVC_INSECURE: 'true' } }), 0);
  });

  it('tries a wrong password once, never prints it, and logs out of the other vCenter', async () => {
    const sites = [await start(), await start()];
    const VCenters = sites.map(({ url }) => ({ vCenter: new URL(url).host, ...LOGIN }));
    VCenters[1].password = 'not-the-<password>';
    const { dir, env } = installDir(sites, { VCenters });
    const result = await run({ env }, 'destroy', '--dir', dir, '--yes', '--log-level', 'debug');
    expectExit(result, 2);
    expect(result.stderr).toContain('Check the user name and password');
    expect(result.stderr).not.toMatch(/not-the-|simulated-password/);
    expect(sites[1].front.log.filter(calls('Login'))).toHaveLength(1);
    expect(sites[0].sessions.size).toBe(0);
  });

  it.each(['REDACTED', 'SET_BY_DEPROVISION'])(
    "reads the legacy metadata.json, and never sends Hive's %s",
    async (word) => {
      const site = await start();
      const vCenter = new URL(site.url).host;
      const legacy = installDir([site], { vCenter, ...LOGIN, VCenters: [] });
      const hive = installDir([site], { vCenter, username: word, password: word });
      expectExit(await run(hive, 'destroy', '--dir', hive.dir, '--yes'), 2);
      expect(site.front.log).toEqual([]);
      expectExit(await run(site, 'destroy', '--dir', hive.dir, '--yes'), 0);
      expectExit(await run(legacy, 'destroy', '--dir', legacy.dir, '--yes'), 0);
      expect(site.front.log.filter(({ body }) => body.includes(word))).toEqual([]);
    },
  );

  it('logs in from a config file that names the password file', async () => {
    const site = await start();
    const dir = scratchDir();
    writeFileSync(join(dir, 'password'), `${LOGIN.password}\n`);
    const target = {
      name: 'lab',
      provider: 'vsphere',
      vcenter: [site.url],
      vcenterUser: [LOGIN.username],
      vcenterPasswordFile: 'password',
      vcenterThumbprint: [site.thumbprint],
    };
    writeFileSync(join(dir, 'config.yaml'), JSON.stringify({ targets: [target] }));
    expectExit(await destroy({ env: {} }, '--config', join(dir, 'config.yaml')), 0);
  });

  it('applies a plan that was made from metadata.json, and keeps the password out of it', async () => {
    const site = await start();
    const untouched = await site.snapshot();
    await seedCluster(site.seeder, ID, { vms: 1, volumes: 1 });
    const { dir, env } = installDir([site]);
    const plan = join(dir, 'plan.json');
    expectExit(await run({ env }, 'destroy', '--dir', dir, '--dry-run', '--save-plan', plan), 0);
    expect(readFileSync(plan, 'utf8')).not.toContain(LOGIN.password);
    expectExit(await run({ env }, 'apply', plan, '--yes'), 0);
    expect(await site.snapshot()).toEqual(untouched);
  });

  it('logs out of both sessions when it is interrupted', async () => {
    const site = await start();
    await seedCluster(site.seeder, ID, { vms: 1, volumes: 0 });
    const life = new AbortController();
    before(site, calls('PowerOffVM_Task'), () => life.abort(new Error('interrupted')));
    expectExit(await cli(['destroy', '--cluster-id', ID, '--yes'], { env: site.env, signal: life.signal }), 1);
    expect(site.sessions).toEqual(new Set());
  });

  it('audits, explains, and applies a saved plan', async () => {
    const site = await start();
    const { seeder } = site;
    await seeder.tag('east', await seeder.category('openshift-region'));
    await seeder.vmGroup('web-https-servers', []);
    await seeder.vm('old-jump-host', { power: 'poweredOff' });
    const untouched = await site.snapshot();
    const { folder, vms } = await seedCluster(seeder, ID);
    await seeder.vm(`${ID}-worker-0-m4xq8`, { folder });

    const audit = (await run(site, 'audit')).json();
    expect(audit.clusters).toMatchObject([{ id: ID, state: 'running' }]);
    expect(JSON.stringify(audit.leaks)).toContain(`${ID}-worker-0-m4xq8`);
    expect(JSON.stringify(audit.unowned)).toContain('old-jump-host');
    const explained = await cli(['explain', vms[0]], { env: site.env });
    expect(explained).toMatchObject({ code: 0, stdout: expect.stringContaining(`tag ${ID} in openshift-${ID}`) });
    expectExit(await run(site, 'doctor'), 0);

    const plan = join(scratchDir(), 'plan.json');
    expectExit(await destroy(site, '--dry-run', '--save-plan', plan), 0);
    expect(site.front.log.filter(({ write }) => write)).toEqual([]);
    const late = await seeder.vm(`${ID}-worker-0-zzzzz`);
    expectExit(await run(site, 'apply', plan, '--yes'), 1);
    const now = await site.snapshot();
    expect([now.has(vms[0]), now.has(late)]).toEqual([false, true]);
    expectExit(await destroy(site, '--dry-run', '--save-plan', plan), 0);
    expectExit(await run(site, 'apply', plan, '--yes'), 0);
    expect(await site.snapshot()).toEqual(untouched);
  });
}
