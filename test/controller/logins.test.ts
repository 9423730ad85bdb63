import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { makeCertificate } from '../../simulators/shared/certificate.ts';
import { LOGIN } from '../../simulators/vsphere/simulator.ts';
import { matchesSelector } from '../../src/kubernetes/selector.ts';
import type { Host, ProviderEntry } from '../../src/plugin/index.ts';
import { ENV } from '../providers/azure/in-memory.ts';
import { pause } from '../support/virtual-clock.ts';
import { FINALIZER, manifest, secret } from './objects.ts';
import { check, CLOUDS, type Cluster, MINUTE, type World } from './world.ts';

const GOLD = { matchLabels: { tier: 'gold' } };
const IRON = { matchLabels: { tier: 'iron' } };

async function addGoldCluster<Own extends World>(world: Own) {
  const demo = await world.addCluster();
  world.management.patch(manifest('Namespace', 'team1'), { metadata: { labels: GOLD.matchLabels } });
  return demo;
}

/** A refused identity gets no finalizer, and nothing is sent to the cloud. */
async function expectUsed(world: World, demo: Cluster, isUsed: boolean, io = {}) {
  const { stdout } = await world.once(isUsed ? 0 : 1, [], io);
  expect([demo.isHeld, world.cloud.front.log.length > 0], stdout).toEqual([isUsed, isUsed]);
  return stdout;
}

/** Wraps a provider, and gives the `Host` of each of its logins to `inspect`. */
function inspectHosts(entry: ProviderEntry, inspect: (host: Host) => unknown): ProviderEntry {
  return {
    ...entry,
    async load() {
      const provider = await entry.load();
      return { ...provider, connect: async (request, host) => (await inspect(host), provider.connect(request, host)) };
    },
  };
}

describe('OpenStack', () => {
  for (const [namespaceSelector, isUsed] of [
    [undefined, true],
    [GOLD, true],
    [IRON, false],
  ] as const)
    check(
      `a cluster identity with the selector ${JSON.stringify(namespaceSelector)}`,
      CLOUDS.OpenStack,
      async (world) => {
        const demo = await addGoldCluster(world);
        const spec = { secretRef: { namespace: 'admin', name: 'shared' }, namespaceSelector };
        world.management.create(
          manifest('OpenStackClusterIdentity', 'shared', { spec }),
          secret('admin/shared', { 'clouds.yaml': world.cloud.writeClouds() }),
        );
        world.management.patch(demo.infra, { spec: { identityRef: { type: 'ClusterIdentity', name: 'shared' } } });
        await expectUsed(world, demo, isUsed);
      },
    );

  check("a tenant's clouds.yaml names no local file, and borrows no variable", CLOUDS.OpenStack, async (world) => {
    const demo = await world.addCluster();
    const file = join(world.dir, 'own.pem');
    writeFileSync(file, makeCertificate().ca);
    const files = { cacert: file, ca_cert: file, cert: file, key: file, verify: file, profile: 'own' };
    const { password, ...auth } = world.cloud.auth;
    const setClouds = (entry: object) =>
      world.management.create(secret('team1/cloud-login', { 'clouds.yaml': world.cloud.writeClouds(entry) }));
    const seen: unknown[] = [];
    const inspect = async (host: Host) => seen.push(host.env, await host.readText(file).catch(String));
    const env = { OS_PASSWORD: password, OS_CACERT: file, HTTPS_PROXY: 'http://127.0.0.1:3128' };
    const io = { env, providers: [inspectHosts(world.cloud.provider, inspect)] };

    setClouds({ auth });
    expect((await world.once(1, [], io)).stdout).toContain('does not set auth.password');
    expect(world.cloud.front.log).toEqual([]);
    expect(seen).toEqual([
      { OS_CLIENT_CONFIG_FILE: '/secret/clouds.yaml', HTTPS_PROXY: env.HTTPS_PROXY },
      expect.stringContaining('may not use the local file'),
    ]);
    // Reading any of these files would fail the login, as the probe above shows.
    setClouds({ ...files, auth: { ...auth, password, ...files } });
    await expectUsed(world, demo, true, io);
  });

  check('a clouds.yaml from Windows works, and a wrong password is not shown', CLOUDS.OpenStack, async (world) => {
    const demo = await world.addCluster();
    const setPassword = (password: string) => {
      const lines = Object.entries({ ...world.cloud.auth, password }).map(([key, value]) => `      ${key}: "${value}"`);
      const text = ['\ufeffclouds:', '  openstack:', '    auth:', ...lines].join('\r\n');
      world.management.create(secret('team1/cloud-login', { 'clouds.yaml': Buffer.from(text, 'utf16le') }));
    };
    setPassword('not-the-password');
    const { stdout, stderr } = await world.once(1);
    expect([demo.events, stdout + stderr + demo.events]).toEqual([
      expect.stringContaining('ScanFailed'),
      expect.not.stringContaining('not-the-password'),
    ]);
    setPassword(world.cloud.auth.password);
    await expectUsed(world, demo, true);
  });

  check('a login that is lost, or leads to another project, is no clean scan', CLOUDS.OpenStack, async (world) => {
    const demo = await world.addCluster();
    await world.once();
    await demo.delete();
    demo.finishProvider();
    world.management.delete(demo.estate.login[0]);
    expect((await world.once(1)).stdout).toContain('the Secret team1/cloud-login does not exist'.slice(1));
    const { username, password, project } = (await world.cloud.neighbour()).credentials;
    const auth = { ...world.cloud.auth, username, password, project_name: project };
    world.management.create(secret('team1/cloud-login', { 'clouds.yaml': world.cloud.writeClouds({ auth }) }));
    expect((await world.once(1)).stdout).toContain('but the cluster ran in');
    expect(demo.isHeld).toBe(true);
  });

  for (const [status, hasAnswered, isHeld] of [
    ['Unknown', false, false],
    ['True', false, true],
    ['Unknown', true, true],
  ] as const)
    check(
      `a missing login ${isHeld ? 'holds' : 'releases'} a cluster that ${hasAnswered ? 'has' : 'never'} answered, with ControlPlaneInitialized ${status}`,
      CLOUDS.OpenStack,
      async (world) => {
        const demo = await world.addCluster();
        demo.isApiUp = hasAnswered;
        world.management.delete(demo.estate.login[0]);
        world.management.patch(demo.cluster, { status: { conditions: [{ type: 'ControlPlaneInitialized', status }] } });
        // The provider adds no finalizer of its own until it has logged in.
        demo.finishProvider();
        const controller = await world.start();
        expect(demo.finalizers).toEqual([FINALIZER]);
        await demo.delete();
        await pause(10_000);
        expect([demo.exists, demo.events.includes('NeverStarted')], demo.events).toEqual([isHeld, !isHeld]);
        expect(demo.events).not.toContain('Missed');
        await controller.stop();
      },
    );

  check('an outage holds a cluster that never started, until its cloud answers', CLOUDS.OpenStack, async (world) => {
    const demo = await world.addCluster();
    demo.isApiUp = false;
    const conditions = [{ type: 'ControlPlaneInitialized', status: 'Unknown' }];
    world.management.patch(demo.cluster, { status: { conditions } });
    demo.finishProvider();
    world.cloud.front.middleware.unshift(async () => 'cut');
    const controller = await world.start();
    await demo.delete();
    await pause(10 * MINUTE);
    expect(demo.isHeld, demo.events).toBe(true);
    world.cloud.front.middleware.shift();
    await pause(20 * MINUTE);
    expect([demo.exists, demo.events.includes('NeverStarted')], demo.events).toEqual([false, false]);
    await controller.stop();
  });
});

describe('Azure', () => {
  const cases: [object, boolean][] = [
    [{ allowedNamespaces: null }, false],
    [{ allowedNamespaces: { list: [] } }, false],
    [{ allowedNamespaces: { list: ['team2'] } }, false],
    [{ allowedNamespaces: { list: ['team1'] } }, true],
    [{ allowedNamespaces: { selector: {} } }, false],
    [{ allowedNamespaces: { selector: IRON } }, false],
    [{ allowedNamespaces: { list: ['team2'], selector: GOLD } }, true],
    [{ type: 'ManualServicePrincipal' }, true],
    [{ type: 'WorkloadIdentity' }, false],
    [{ type: 'UserAssignedMSI' }, false],
    [{ type: 'UserAssignedIdentityCredential' }, false],
    [{ type: 'ServicePrincipalCertificate', certPath: '/var/run/own.pem' }, false],
    [{ clientSecret: null }, false],
    [{ clientSecret: { namespace: 'cloudreap' } }, false],
  ];
  for (const [spec, isUsed] of cases)
    check(`${isUsed ? 'uses' : 'refuses'} an identity with ${JSON.stringify(spec)}`, CLOUDS.Azure, async (world) => {
      const demo = await addGoldCluster(world);
      world.management.create(secret('cloudreap/cloud-login', { clientSecret: ENV.AZURE_CLIENT_SECRET }));
      world.management.patch(demo.estate.login[0], { spec });
      await expectUsed(world, demo, isUsed, { env: ENV });
    });

  check(
    'a cluster that changes to workload identity is let go, unless it is being deleted',
    CLOUDS.Azure,
    async (world) => {
      const demo = await world.addCluster();
      const [identity] = demo.estate.login;
      async function expectHeldWith(type: string, isHeld: boolean) {
        world.management.patch(identity, { spec: { type } });
        await world.once(type === 'WorkloadIdentity' ? 1 : 0);
        expect([demo.isHeld, world.management.get(identity).metadata.finalizers.length]).toEqual([
          isHeld,
          Number(isHeld),
        ]);
      }
      await expectHeldWith('ServicePrincipal', true);
      await expectHeldWith('WorkloadIdentity', false);
      expect(demo.events).toContain('LoginFailed');
      await expectHeldWith('ServicePrincipal', true);
      world.management.delete(demo.cluster);
      await expectHeldWith('WorkloadIdentity', true);
    },
  );

  check("an empty Secret does not fall back to the controller's own login", CLOUDS.Azure, async (world) => {
    await world.addCluster();
    world.management.create(secret('team1/cloud-login', { clientSecret: '' }));
    expect((await world.once(1, [], { env: ENV })).stdout).toContain('the value is empty');
    expect(world.cloud.front.log).toEqual([]);
  });

  check("a certificate comes from the Secret's bytes", CLOUDS.Azure, async (world) => {
    const demo = await world.addCluster();
    const { cert, key } = makeCertificate();
    world.management.create(secret('team1/cloud-login', { clientSecret: cert + key }));
    world.management.patch(demo.estate.login[0], { spec: { type: 'ServicePrincipalCertificate' } });
    await world.run(['--once'], { env: ENV });
    const [login] = world.cloud.front.log.filter(({ url }) => url.pathname.endsWith('/token'));
    const form = new URLSearchParams(login.body);
    expect([form.has('client_assertion'), form.has('client_secret')]).toEqual([true, false]);
  });

  check('an identity that two clusters share is held until the second is finished', CLOUDS.Azure, async (world) => {
    const first = await world.addCluster('team1/demo');
    const second = await world.addCluster('team2/other');
    world.management.patch(second.infra, { spec: { identityRef: { namespace: 'team1' } } });
    await world.once();
    await first.delete();
    first.finishProvider();
    await world.once();
    expect([first.exists, world.management.get(first.estate.login[0]).metadata.finalizers.length]).toEqual([false, 1]);
    world.management.patch(second.infra, { spec: { identityRef: { namespace: null } } });
    await world.once();
    expect(world.management.get(first.estate.login[0])).toBeUndefined();
  });
});

describe('vSphere', () => {
  const cases: [object | undefined, boolean][] = [
    [undefined, false],
    [{}, true],
    [{ selector: GOLD }, true],
    [{ selector: IRON }, false],
  ];
  for (const [allowedNamespaces, isUsed] of cases)
    check(`a cluster identity that allows ${JSON.stringify(allowedNamespaces)}`, CLOUDS.vSphere, async (world) => {
      const demo = await addGoldCluster(world);
      const spec = { secretName: 'shared', allowedNamespaces };
      world.management.create(
        manifest('VSphereClusterIdentity', 'shared', { spec, status: { ready: true } }),
        secret('capv-system/shared', { username: LOGIN.username, password: LOGIN.password }),
      );
      world.management.patch(demo.infra, { spec: { identityRef: { kind: 'VSphereClusterIdentity', name: 'shared' } } });
      await expectUsed(world, demo, isUsed);
    });

  check('a refused password is not sent again until it is corrected', CLOUDS.vSphere, async (world) => {
    const demo = await world.addCluster();
    const setPassword = (password: string) =>
      world.management.patch(demo.estate.login[0], { data: { password: btoa(password) } });
    setPassword('not-the-password');
    const controller = await world.start();
    await demo.delete();
    await pause(3 * MINUTE);
    expect(world.cloud.front.log.filter(({ body }) => body.includes('not-the-password'))).toHaveLength(1);
    setPassword(LOGIN.password);
    expect(await world.listDeletedBy(() => pause(6 * MINUTE))).toEqual(demo.leftovers);
    await controller.stop();
  });

  check("a cluster without an identityRef is not lent the controller's login", CLOUDS.vSphere, async (world) => {
    const demo = await world.addCluster();
    world.management.patch(demo.infra, { spec: { identityRef: null } });
    const env = { GOVC_USERNAME: LOGIN.username, GOVC_PASSWORD: LOGIN.password };
    expect(await expectUsed(world, demo, false, { env })).toContain('never uses a login of its own');
  });
});

it.each([
  [{ key: 'tier', operator: 'In', values: ['gold'] }, true],
  [{ key: 'tier', operator: 'NotIn', values: ['gold'] }, false],
  [{ key: 'zone', operator: 'NotIn', values: ['a'] }, true],
  [{ key: 'zone', operator: 'In', values: [''] }, false],
  [{ key: 'tier', operator: 'Exists' }, true],
  [{ key: 'constructor', operator: 'Exists' }, false],
  [{ key: 'zone', operator: 'DoesNotExist' }, true],
  [{ key: 'zone', operator: 'NotIn', values: [] }, false],
  [{ key: 'tier', operator: 'Near', values: ['gold'] }, false],
])('the selector %j gives %s', (expression, matches) => {
  expect(matchesSelector({ matchExpressions: [expression] }, GOLD.matchLabels)).toBe(matches);
});
