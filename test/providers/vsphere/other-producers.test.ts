// Clusters whose VMs have no ownership tag: Rancher, vSphere Supervisor, and OpenShift on the user's own VMs.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { seedCluster } from '../../../simulators/vsphere/seed.ts';
import type { VCenterState } from '../../../simulators/vsphere/state.ts';
import { scratchDir } from '../../support/cli.ts';
import { destroy, expectExit, ID, run, type Site, startInMemory, startSimulated, writes } from './site.ts';

const SUPERVISOR = 'vSphereSupervisorID-5f0c1d7e-3b9a-4c2e-8d41-6a7b8c9d0e1f';
const GUEST = '7c1b0e52-9d34-4f6a-b1c8-2e5f8a9d0c3b';
const RANCHER_NODE = { iso: 'user-data.iso' };
const PODS = ['web-0', 'web-1'];

/** Enough passes to see a cluster, announce it and destroy it. */
async function sweepEverything(site: Site) {
  const dir = scratchDir();
  const config = join(dir, 'config.yaml');
  const sweep = { select: ['*'], minAge: '0s', grace: '0s' };
  writeFileSync(config, JSON.stringify({ targets: [{ name: 'lab', provider: 'vsphere', sweep }], state: { dir } }));
  for (let pass = 0; pass < 2; pass++) await run(site, 'sweep', '--config', config);
  return run(site, 'sweep', '--config', config);
}

async function readState(site: Site, id: string) {
  return (await run(site, 'audit')).json().clusters.find((cluster) => cluster.id === id)?.state;
}

async function expectNoLeak(site: Site, ...flags: string[]) {
  const audit = await run(site, 'audit', '--fail-on-leaks', ...flags);
  expect(audit.json().leaks).toEqual([]);
  expectExit(audit, 0);
}

/** What OpenShift's storage operator makes, whoever made the VMs. */
function seedStorageOperator(seeder: VCenterState) {
  seeder.attachTag(seeder.tag(ID, seeder.category(`openshift-${ID}`)), seeder.datastore);
  return seeder.policy(`openshift-storage-policy-${ID}`);
}

describe.each(['c-x7k2p', 'c-m-7bq9dx2v', SUPERVISOR, GUEST])('the cluster %s, known only by a volume', (id) => {
  it.each([
    ['its untagged nodes run', ['prod-pool1-x2v4z-7bq9d', 'prod-pool1-x2v4z-k4x9z']],
    ['the login sees none of its nodes', []],
  ])('is neither swept nor leaking while CNS records a pod and %s', async (_, nodes) => {
    const site = await startSimulated();
    for (const name of nodes) site.seeder.vm(name);
    // A snapshot gives it an age.
    site.seeder.volumeSnapshot('nightly', site.seeder.volume('pvc-1', { clusters: [id], pods: PODS }));
    const reason = expect.stringMatching(
      /volume pvc-1 is (used by the pod shop\/web-0|managed by a vSphere Supervisor)/,
    );
    expect((await sweepEverything(site)).json().clusters).toMatchObject([{ id, reason }]);
    expect(await readState(site, id)).toBe('unknown');
    await expectNoLeak(site);
    expect(writes(site)).toEqual([]);
  });
});

describe('Rancher', () => {
  const id = 'c-x7k2p';

  it('may be hibernating while one of its nodes is off', async () => {
    const site = await startInMemory();
    site.seeder.volume('pvc-1', { clusters: [id] });
    expect(await readState(site, id)).toBe('remains');
    site.seeder.vm('prod-pool1-x2v4z-7bq9d', { ...RANCHER_NODE, power: 'poweredOff' });
    expect(await readState(site, id)).toBe('unknown');
  });

  it('has no leak in an audit that names it while pods use its file volume, unless those records are stale', async () => {
    const site = await startInMemory();
    site.seeder.vm('prod-pool1-x2v4z-7bq9d', RANCHER_NODE);
    site.seeder.volume('pvc-shared', { clusters: [id], pods: PODS, isFileVolume: true });
    await expectNoLeak(site, '--cluster-id', id);
    site.seeder.volume('pvc-detached', { clusters: [id], pods: PODS });
    expectExit(await run(site, 'audit', '--fail-on-leaks', '--cluster-id', id), 4);
  });
});

it.each([
  ['Rancher', RANCHER_NODE],
  ['a Supervisor', { managedBy: 'com.vmware.vcenter.wcp' }],
])("a VM that %s made is not OpenShift's, although its name would fit", async (_, options) => {
  const site = await startInMemory();
  site.seeder.vm(`${ID}-worker-7bq9d`, options);
  expect((await run(site, 'audit')).json().clusters).toEqual([]);
});

it.each([
  ['its id', { clusters: [SUPERVISOR] }],
  ['its flavor, under an older id', { clusters: ['domain-c8'], flavors: { 'domain-c8': 'WORKLOAD' } }],
  ['a guest cluster', { clusters: ['domain-c8', GUEST], flavors: { [GUEST]: 'GUEST_CLUSTER' } }],
])('a Supervisor with no pod and no VM in sight is recognised by %s', async (_, options) => {
  const site = await startSimulated();
  site.seeder.volumeSnapshot('nightly', site.seeder.volume('pvc-1', options));
  expectExit(await sweepEverything(site), 0);
  await expectNoLeak(site);
  for (const id of options.clusters) await expectNoLeak(site, '--cluster-id', id);
  expect(writes(site)).toEqual([]);
});

describe("OpenShift on the user's own VMs", () => {
  const LAYOUTS: Record<string, (seeder: VCenterState) => unknown> = {
    'the folder that is named after it': (seeder) => seeder.vm('compute-1', { folder: seeder.folder(ID) }),
    'a host name in that folder': (seeder) => seeder.vm('demo-master0.ocp.example.com', { folder: seeder.folder(ID) }),
    "the documentation's names": (seeder) => seeder.vm(`${ID}-control-plane-0`),
    "the installer's names": (seeder) => seeder.vm(`${ID}-master-0`),
    'the volume of a pod': (seeder) =>
      seeder.attachVolume(seeder.vm('node-a'), seeder.volume('pvc-2', { clusters: [ID], pods: PODS })),
  };

  it.each(Object.keys(LAYOUTS))('is running and has no leak, as %s shows', async (layout) => {
    const site = await startSimulated();
    site.seeder.volume('pvc-1', { clusters: [ID], policy: seedStorageOperator(site.seeder) });
    LAYOUTS[layout](site.seeder);
    expect(await readState(site, ID)).toBe('running');
    await expectNoLeak(site);
    await expectNoLeak(site, '--cluster-id', ID);
    await sweepEverything(site);
    expect(writes(site)).toEqual([]);
  });

  it('is not swept although nothing shows which VMs are its nodes', async () => {
    const site = await startSimulated();
    site.seeder.volume('pvc-1', { clusters: [ID], policy: seedStorageOperator(site.seeder) });
    site.seeder.vm('control-plane-0');
    expect((await sweepEverything(site)).json().clusters).toMatchObject([{ id: ID, state: 'unknown' }]);
    await expectNoLeak(site);
    expect(writes(site)).toEqual([]);
  });

  it('is not torn down by half, and goes whole once its folder is named', async () => {
    const site = await startInMemory();
    const folder = site.seeder.folder(ID);
    const before = await site.snapshot();
    site.seeder.volume('pvc-1', { clusters: [ID], policy: seedStorageOperator(site.seeder), pods: PODS });
    site.seeder.vm('control-plane-0', { folder });
    expectExit(await destroy(site), 3);
    expect(writes(site)).toEqual([]);
    expectExit(await destroy(site, '--vm-folder', `/DC0/vm/${ID}`), 0);
    expect(await site.snapshot()).toEqual(before);
  });

  it.each(['database-0', `${ID}-master-0-backup`, 'other-master-0'])(
    'does not take %s in its folder for a node',
    async (name) => {
      const site = await startInMemory();
      const folder = site.seeder.folder(ID);
      site.seeder.vm(name, { folder });
      const before = await site.snapshot();
      seedStorageOperator(site.seeder);
      expectExit(await destroy(site), 0);
      expect(await site.snapshot()).toEqual(before);
    },
  );

  it('is dead when only its image is left in the folder', async () => {
    const site = await startInMemory();
    seedStorageOperator(site.seeder);
    site.seeder.vm('Template-RHCOS', { folder: site.seeder.folder(ID), power: 'poweredOff' });
    expect(await readState(site, ID)).toBe('remains');
  });
});

describe("a dead cluster's volumes keep the records of its pods", () => {
  it("and are swept where the installer's template proves the death", async () => {
    const site = await startSimulated();
    site.seeder.vm('bystander');
    const before = await site.snapshot();
    const { policy } = await seedCluster(site.seeder, ID, { vms: 0, volumes: 0 });
    site.seeder.volume('pvc-1', { clusters: [ID], policy, pods: PODS });
    site.seeder.volume('pvc-2', { clusters: [ID], policy, pods: PODS, isFileVolume: true });
    expectExit(await sweepEverything(site), 0);
    expect(await site.snapshot()).toEqual(before);
  });

  it.each([false, true])('and are leaks that go once a person names it (file volume: %s)', async (isFileVolume) => {
    const site = await startInMemory();
    site.seeder.vm('bystander');
    const before = await site.snapshot();
    site.seeder.volume('pvc-1', { clusters: [ID], pods: PODS, isFileVolume });
    expectExit(await run(site, 'audit', '--fail-on-leaks', '--cluster-id', ID), 4);
    expectExit(await destroy(site), 0);
    expect(await site.snapshot()).toEqual(before);
  });

  it('and take an extension, although CNS refuses an update with two pods', async () => {
    const site = await startInMemory();
    await seedCluster(site.seeder, ID, { vms: 0, volumes: 0 });
    const volume = site.seeder.volume('pvc-1', { clusters: [ID], pods: PODS, labels: { app: 'shop' } });
    expectExit(await run(site, 'extend', ID, '--until', '2031-01-31'), 0);
    expect(site.seeder.volumes.get(volume).labels).toEqual({
      app: 'shop',
      'cloudreap-not-before': '2031-02-01T00:00:00Z',
    });
  });
});

it('a file volume that a pod uses is not idle, although it is attached to no VM', async () => {
  const site = await startInMemory();
  site.seeder.volume('pvc-used', { clusters: ['kubernetes'], pods: PODS, isFileVolume: true });
  site.seeder.volume('pvc-unused', { clusters: ['kubernetes'], isFileVolume: true });
  expect((await run(site, 'audit')).json().unowned.map(({ name }) => name)).toEqual(['pvc-unused']);
});

it.each([
  ['vCLS (1)', 'com.vmware.vim.eam', 'cluster-agent', 'remains'],
  ['vCLS-4c4c4544-0039', 'VirtualCenter', 'vcls-entity', 'remains'],
  ['vCLS-by-name-only', undefined, undefined, 'unknown'],
  ['SupervisorControlPlaneVM (1)', 'com.vmware.vim.eam', 'cluster-agent', 'unknown'],
])(
  'beside the running VM %s of %s as %s, a cluster with only a volume is %s',
  async (name, managedBy, managedAs, state) => {
    const site = await startInMemory();
    site.seeder.vm(name, { managedBy, managedAs });
    site.seeder.volume('pvc-1', { clusters: [ID] });
    expect(await readState(site, ID)).toBe(state);
  },
);
