import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { LOGIN } from '../../simulators/vsphere/simulator.ts';
import { until } from '../daemon/process.ts';
import { proxy } from '../net/servers.ts';
import { expectExit } from '../prune/support.ts';
import { cli, MAIN } from '../support/cli.ts';
import { ID, metadataOf, onAzure, onOpenStack, onVsphere } from './clouds.ts';
import { CERTIFICATES, CREDENTIALS } from './hive-job.ts';
import { jobFor } from './support.ts';

const CLOUDS = Object.entries({ openstack: () => onOpenStack(), azure: onAzure, vsphere: onVsphere });

describe.each(CLOUDS)('on %s', (_name, start) => {
  it.each(['metadata', 'legacy'] as const)('the %s form removes the cluster, and then finds nothing', async (form) => {
    const cloud = await start();
    const job = await jobFor(cloud, form);
    const result = await job.run();
    expectExit(result, 0);
    expect(cloud.ids()).toEqual(cloud.others);
    expect(job.record()).toMatchObject({ cluster: ID, outcome: 'destroyed', exitCode: '0', report: result.stdout });
    expect(JSON.stringify([result, job.record(), job.terminationLog()])).not.toContain(cloud.password);
    expect(result.stderr).toContain('"level":"debug"');

    expectExit(await job.run(), 0);
    expect(job.record().outcome).toBe('nothing-found');
  });

  it('a refused login is sent once and recorded, and then waits until a signal', async () => {
    const cloud = await start();
    const job = await jobFor(cloud);
    const wrong = Object.entries(cloud.credentials).map(([key, text]) => [
      key,
      text.replace(cloud.password, 'outdated'),
    ]);
    job.namespace.secret(CREDENTIALS, Object.fromEntries(wrong));
    const child = spawn(process.execPath, [MAIN, ...job.args], { env: job.env, stdio: ['ignore', 'ignore', 'pipe'] });
    onTestFinished(() => void child.kill('SIGKILL'));
    const exit = once(child, 'close');
    let log = '';
    child.stderr.on('data', (chunk) => (log += chunk));
    await until(() => log.includes('Waiting 5m') || child.exitCode !== null);
    expect(child.exitCode, log).toBeNull();
    expect(job.record()).toMatchObject({ outcome: 'error', summary: expect.stringContaining('cannot log in') });
    child.kill('SIGTERM');
    expect(await exit).toEqual([2, null]);
    expect(cloud.front.log.filter(({ body }) => body.includes('outdated'))).toHaveLength(1);
    expect(log + job.terminationLog()).not.toContain('outdated');
  });

  it("Hive's proxy carries the requests, and its password is not logged", async () => {
    const [cloud, { host, seen }] = [await start(), await proxy({ wants: 'hive:proxy-password' })];
    const job = await jobFor(cloud);
    const result = await job.run({ env: { HTTPS_PROXY: `http://hive:proxy-password@${host}` } }, [
      ...job.args,
      '--dry-run',
    ]);
    expectExit(result, 3);
    expect(seen).toContain(`CONNECT ${cloud.front.log[0].url.host}`);
    expect(result.stderr).not.toContain('proxy-password');
  });

  it('a certificate that nobody vouches for fails at once', async () => {
    const cloud = await start();
    const job = await jobFor({ ...cloud, certificates: undefined, trustedBundle: undefined });
    const result = await job.run();
    expectExit(result, 2);
    expect(result.stderr).not.toContain('Waiting');
    expect(cloud.front.log).toEqual([]);
  });

  it('skipping what shows machines is refused', async () => {
    const cloud = await start();
    const job = await jobFor(cloud);
    job.settings({ openstack: { skip: ['compute'] }, azure: { skip: ['compute'] }, vsphere: { skip: ['inventory'] } });
    expectExit(await job.run(), 2);
    expect(job.record().summary).toContain('cannot skip');
    expect(job.writes()).toEqual([]);
  });
});

describe('the arguments', () => {
  it.each([
    ['deprovision gcp --region us --network-project-id  --loglevel debug id', 'on GCP ("gcp")'],
    ['deprovision ibmcloud --region us --base-domain x id', 'on IBM Cloud'],
    ['aws-tag-deprovision --region us --hosted-zone-role  --loglevel debug kubernetes.io/cluster/id=owned', 'on AWS'],
    ['deprovision', 'needs either --metadata-json-secret-name'],
    ['deprovision openstack', 'needs either --metadata-json-secret-name'],
    ['deprovision openstack a b', 'needs either --metadata-json-secret-name'],
    ['deprovision openstack a --metadata-json-secret-name b', 'needs either --metadata-json-secret-name'],
    ['deprovision openstack kubernetes', 'default name'],
    ['deprovision openstack ', 'is empty'],
    ['deprovision openstack a --dryrun', 'does not support the flag --dryrun'],
    ['deprovision --shadow=true --metadata-json-secret-name b', 'does not support the flag --shadow\n'],
    ['deprovision openstack a --cloud --dry-run', 'Is its value missing'],
    ['deprovision azure a --cloud b', 'only be used with "deprovision openstack ID"'],
    ['deprovision --metadata-json-secret-name b', 'CLUSTERDEPLOYMENT_NAMESPACE is not set'],
  ])('%s is refused', async (line, words) => {
    const result = await cli(line.split(' '));
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
  });

  it("name another cloud's metadata.json, and the record says so", async () => {
    const job = await jobFor(await onOpenStack());
    job.namespace.secret('pool-a-metadata-json', { 'metadata.json': metadataOf({ platform: 'aws', section: {} }) });
    expectExit(await job.run(), 2);
    expect(job.record().summary).toMatch(/pool-a-1\/pool-a-metadata-json.*the cluster is on AWS/);
    expect(job.terminationLog()).toBe(job.record().summary);
  });

  it('of an older Hive name vCenters with another flag and separator', async () => {
    const cloud = await onVsphere();
    const job = await jobFor({ ...cloud, flags: ['--vsphere-vcenter', `${cloud.host}::${cloud.host}`] }, 'legacy');
    expectExit(await job.run(), 0);
    expect(cloud.ids()).toEqual(cloud.others);
  });

  it('leave an empty --cloud to OS_CLOUD', async () => {
    const job = await jobFor({ ...(await onOpenStack()), flags: ['--cloud', ''] }, 'legacy');
    expect((await job.run()).stderr).toContain('lists several clouds');
    expectExit(await job.run({ env: { OS_CLOUD: 'hive' } }), 0);
  });
});

describe('the Secrets', () => {
  it.each(['/etc/openstack-ca/ca.crt', '/etc/pki/tls/certs/ca-bundle.crt', undefined])(
    'give cacert %s',
    async (cacert) => {
      const job = await jobFor(await onOpenStack({ cacert }));
      expectExit(await job.run({}, [...job.args, '--dry-run']), 3);
    },
  );

  it("are read as people save them, with secure.yaml, and never mixed with a person's own login", async () => {
    const cloud = await onOpenStack();
    const job = await jobFor(cloud);
    const passwordOnly = (password: string) => stringify({ clouds: { hive: { auth: { password } } } });
    const clouds = `\ufeff${cloud.credentials['clouds.yaml'].replace(cloud.password, 'outdated').replaceAll('\n', '\r\n')}`;
    job.namespace.secret(CREDENTIALS, {
      'clouds.yaml': Buffer.from(clouds, 'utf16le'),
      'secure.yaml': passwordOnly(cloud.password),
    });
    job.namespace.secret(CERTIFICATES, { 'ca.crt': Buffer.from(`\ufeff${cloud.ca}`, 'utf16le') });
    mkdirSync(join(job.dir, 'openstack'));
    for (const name of ['clouds.yaml', 'secure.yaml']) writeFileSync(join(job.dir, name), passwordOnly('mine'));
    const env = { OS_CLIENT_CONFIG_FILE: join(job.dir, 'clouds.yaml'), OS_REGION_NAME: 'elsewhere' };
    expectExit(await job.run({ cwd: job.dir, env }), 0);
    expect(cloud.ids()).toEqual(cloud.others);
  });

  it("list vCenters in place of metadata.json's, which may leave out one that is retired", async () => {
    const cloud = await onVsphere();
    const credentials = { vCenters: stringify([{ vCenter: cloud.host, ...LOGIN }]), password: 'outdated' };
    const section = { VCenters: [{ vCenter: cloud.host }, { vCenter: '127.0.0.1:1', password: 'REDACTED' }] };
    const job = await jobFor({ ...cloud, credentials, section });
    expectExit(await job.run(), 2);
    expect(job.record().summary).toContain("cannot read the cluster's vCenter 127.0.0.1:1");
    job.settings({ retiredVcenters: ['127.0.0.1:1'] });
    expectExit(await job.run(), 0);
    expect(cloud.ids()).toEqual(cloud.others);
  });

  it.each([
    [{}, 'has no key username. Available keys: none'],
    [{ username: 'me', password: '' }, 'key password: the value is empty'],
    [{ vCenters: '- {vCenter: a, username: b}' }, 'key vCenters, line 1: this entry has no password'],
    [{ vCenters: 'vCenter: a\npassword: hunter22' }, 'expected a list'],
  ])('%j send no placeholder', async (credentials, words) => {
    const cloud = await onVsphere();
    const job = await jobFor({ ...cloud, credentials });
    const result = await job.run();
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
    expect(result.stderr).not.toContain('hunter22');
    expect(cloud.front.log).toEqual([]);
  });

  it('must exist', async () => {
    const job = await jobFor(await onOpenStack());
    expectExit(await job.run({ env: { CERTS_SECRET_NAME: 'gone' } }), 2);
    expect(job.record().summary).toBe('the Secret pool-a-1/gone does not exist\n');
  });
});

describe('the record', () => {
  it('names the blocker, outlasts a later failure, and ends with the teardown', async () => {
    const cloud = await onOpenStack();
    const job = await jobFor(cloud);
    const ports = [cloud.seed.port(cloud.cluster.network)];
    const intruder = cloud.seed.server({ name: 'finance\u001b[2J-db', ports });
    expectExit(await job.run(), 3);
    const blocked = job.record();
    expect(blocked).toMatchObject({ outcome: 'blocked', exitCode: '3' });
    for (const text of [blocked.summary, blocked.report, job.terminationLog()]) {
      expect(text).toContain('server finance\\u001b[2J-db');
      expect(text).toContain(`cloudreap-settings, key cluster.${ID}.yaml`);
    }

    const stop = new AbortController();
    cloud.front.middleware.push((_login, next) => (stop.abort(new Error('interrupted')), next()));
    expectExit(await job.run({ signal: stop.signal }), 1);
    expect(job.record()).toMatchObject({ outcome: 'error', summary: 'interrupted\n', report: blocked.report });

    job.settings(undefined, { include: [intruder.id, ports[0].id] });
    expectExit(await job.run(), 0);
    expect(JSON.stringify(job.record())).not.toContain('Blocked');
    expect(cloud.ids()).toEqual(cloud.others);
  });

  it('fits a ConfigMap and a termination log, however much is stuck', async () => {
    const cloud = await onOpenStack();
    const job = await jobFor(cloud);
    for (let count = 0; count < 1500; count++) cloud.seed.volume({ name: `${ID}-${'€'.repeat(230)}-${count}` });
    expectExit(await job.run({}, [...job.args, '--dry-run']), 3);
    expect(job.record().summary).toMatch(/^Shadow run of.*\[truncated\]\n$/s);
    expect(Buffer.byteLength(job.terminationLog())).toBeLessThan(4096);
  });

  it('cannot be written, and the teardown still ends with 0', async () => {
    const cloud = await onOpenStack();
    const job = await jobFor(cloud);
    job.api.middleware.push(async ({ write }, next) => (write ? { status: 403 } : next()));
    const result = await job.run();
    expect(result).toMatchObject({ code: 0, stderr: expect.stringContaining('cannot write the ConfigMap') });
    expect(job.terminationLog()).toContain('Destroyed');
  });

  it('follows SIGTERM in the middle, and the next try finishes', async () => {
    const cloud = await onOpenStack();
    const job = await jobFor(cloud);
    const child = spawn(process.execPath, [MAIN, ...job.args], { env: job.env, stdio: 'ignore' });
    onTestFinished(() => void child.kill('SIGKILL'));
    const exit = once(child, 'close');
    cloud.front.middleware.push(async ({ write }, next) => {
      if (!write) return next();
      if (!child.killed) child.kill('SIGTERM');
      await exit;
      return next();
    });
    expect(await exit).toEqual([1, null]);
    expect(job.record()).toMatchObject({ outcome: 'incomplete', summary: expect.stringContaining('SIGTERM') });
    expectExit(await job.run(), 0);
    expect(cloud.ids()).toEqual(cloud.others);
  });
});
