// What a purge of resource groups or of a VM folder must keep. The property test covers ages and keep tags.
import { describe, expect } from 'vitest';
import { vsphere } from '../../providers/vsphere/entry.ts';
import { AzureCloud } from '../../simulators/azure/cloud.ts';
import { addCluster } from '../../simulators/azure/cluster.ts';
import { addLock, Group, ref } from '../../simulators/azure/parts.ts';
import { Front } from '../../simulators/shared/server.ts';
import { seedCluster } from '../../simulators/vsphere/seed.ts';
import { govcEnv, SimulatedVCenter } from '../../simulators/vsphere/simulator.ts';
import { splitCommand } from '../audit/pasting.ts';
import { azureAt, ENV, FLAGS } from '../providers/azure/in-memory.ts';
import { command, DAY, expectExit } from '../prune/support.ts';
import { afterScans } from '../support/after-scans.ts';
import { inProcess } from '../support/in-process.ts';
import { A } from '../tenant/support.ts';
import { itOnVirtualClock as it } from './support.ts';

function subscription() {
  const cloud = new AzureCloud();
  const front = new Front(cloud);
  return {
    cloud,
    front,
    group: (name: string) => new Group(cloud, name, undefined, Date.now() - DAY),
    exist: (...ids: string[]) => ids.map((id) => cloud.get(id) !== undefined),
    async purge(flags: string[], exitCode = 0) {
      const result = await command(['purge', ...flags, ...FLAGS, '--yes'], { env: ENV, providers: [azureAt(front)] });
      expectExit(result, exitCode);
      return result;
    },
  };
}

describe('on Azure', () => {
  it('empties a named group, deletes those that match a pattern, and refuses a name that does not exist', async () => {
    const { group, purge, exist } = subscription();
    const groups = ['shared', 'ci-1', 'prod'].map(group);
    const addresses = groups.map((one) => one.add('Network/publicIPAddresses/ip'));
    await purge(['--resource-group', 'shared', '--resource-group', 'typo'], 2);
    expect(exist(...addresses)).toEqual([true, true, true]);
    await purge(['--resource-group', 'shared', '--resource-group', 'ci-*']);
    expect(exist(...addresses, ...groups.map(({ id }) => id))).toEqual([false, false, true, true, false, true]);
    expect((await purge(['--resource-group', 'ci-*'])).report.notes).toEqual(['no resource group matches ci-*']);
  });

  it('keeps what another group uses or is peered with, and changes nothing there', async () => {
    const { group, purge, front } = subscription();
    const [ci, prod] = ['ci', 'prod'].map(group);
    prod.machine('web', { subnet: ci.child(ci.add('Network/virtualNetworks/lent'), 'subnets/all') });
    const hub = prod.add('Network/virtualNetworks/hub');
    prod.child(hub, 'subnets/all', { networkSecurityGroup: ref(ci.add('Network/networkSecurityGroups/lent')) });
    prod.child(hub, 'virtualNetworkPeerings/spoke', {
      remoteVirtualNetwork: ref(ci.add('Network/virtualNetworks/spoke')),
    });
    const { report } = await purge(['--resource-group', 'ci', '--data']);
    expect(report.resources.map(({ name }) => name).sort()).toEqual(['lent', 'lent', 'spoke']);
    expect(front.log.filter(({ write }) => write)).toEqual([]);
  });

  it("keeps the security group of a kept network's subnet", async () => {
    const { group, purge, exist } = subscription();
    const ci = group('ci');
    const groups = [{ 'cloudreap-keep': 'true' }, {}].map((tags, index) => {
      const rules = ci.add(`Network/networkSecurityGroups/rules-${index}`);
      const network = ci.add(`Network/virtualNetworks/net-${index}`, tags);
      ci.child(network, 'subnets/all', { networkSecurityGroup: ref(rules) });
      return rules;
    });
    await purge(['--resource-group', 'ci']);
    expect(exist(...groups)).toEqual([true, false]);
  });

  it('keeps the versions of a gallery image that a kept scale set names', async () => {
    const { group, purge, exist } = subscription();
    const ci = group('ci');
    const gallery = ci.add('Compute/galleries/images');
    const images = ['used', 'unused'].map((name) => ci.child(gallery, `images/${name}`));
    const versions = images.map((image) => ci.child(image, 'versions/1.0.0'));
    const virtualMachineProfile = { storageProfile: { imageReference: ref(images[0]) } };
    group('prod').add('Compute/virtualMachineScaleSets/web', {}, { virtualMachineProfile });
    await purge(['--resource-group', 'ci']);
    expect(exist(...versions)).toEqual([true, false]);
  });

  it('keeps the identity of a kept resource of any type', async () => {
    const { group, purge, exist } = subscription();
    const ci = group('ci');
    const identities = ['used', 'unused'].map((name) =>
      ci.add(`ManagedIdentity/userAssignedIdentities/${name}`, {}, { principalId: name }),
    );
    const identity = { type: 'UserAssigned', userAssignedIdentities: { [identities[0]]: {} } };
    ci.add('Web/sites/shop', {}, {}, { identity });
    await purge(['--resource-group', 'ci']);
    expect(exist(...identities)).toEqual([true, false]);
  });

  it('treats a public DNS zone that has records as data', async () => {
    const { group, purge, exist } = subscription();
    const ci = group('ci');
    const zones = ['example.com', 'example.org'].map((name) => ci.zone(name));
    ci.record(zones[0], 'www', '203.0.113.9');
    await purge(['--resource-group', 'ci']);
    expect(exist(...zones)).toEqual([true, false]);
    await purge(['--resource-group', 'ci', '--data']);
    expect(exist(...zones)).toEqual([false, false]);
  });

  it('an audit suggests a purge of exactly its idle resources', async () => {
    const { cloud, exist, front } = subscription();
    const group = new Group(cloud, 'shared', undefined, Date.now() - 3 * DAY);
    const idle = group.add('Network/virtualNetworks/idle');
    const vault = group.add('KeyVault/vaults/used');
    const io = { env: ENV, providers: [azureAt(front)] };
    const { report } = await command(['audit', '--provider', 'azure', ...FLAGS], io);
    const suggested = report.actions.find(({ type }) => type === 'purge').command;
    expectExit(await command(splitCommand(suggested.replace('--dry-run', '--yes')), io), 0);
    expect(exist(idle, vault)).toEqual([false, true]);
  });

  it('gives exit 3 for a lock', async () => {
    const { cloud, group, purge, exist } = subscription();
    const [locked, free] = ['locked', 'free'].map((name) => group('ci').add(`Network/publicIPAddresses/${name}`));
    addLock(cloud, locked);
    await purge(['--resource-group', 'c?'], 3);
    expect(exist(locked, free)).toEqual([true, false]);
  });

  it('keeps the identity that it has logged in with', async () => {
    const { cloud, group, purge, exist, front } = subscription();
    const identities = ['self', 'other'].map((name) =>
      group('ci').add(`ManagedIdentity/userAssignedIdentities/${name}`, {}, { principalId: name }),
    );
    const issue = cloud.directory.issueToken.bind(cloud.directory);
    const claims = `.${Buffer.from('{"oid":"self"}').toString('base64url')}.signature`;
    cloud.directory.issueToken = () => issue() + claims;
    front.middleware.push((exchange, next) => {
      exchange.headers.authorization &&= exchange.headers.authorization.replace(claims, '');
      return next();
    });
    await purge(['--resource-group', 'ci']);
    expect(exist(...identities)).toEqual([true, false]);
  });

  it('skips a cluster that also has resources in another group', async () => {
    const { cloud, group, purge, front } = subscription();
    addCluster(cloud, { id: A, zone: group('dns').zone('example.com'), createdAt: Date.now() - DAY });
    const { report } = await purge(['--resource-group', 'ci-*', '--data', '--state', 'running']);
    expect(report.passedOver[0].reason).toMatch(
      `is not in the resource group. To delete the whole cluster, run cloudreap destroy ${A}`,
    );
    expect(front.log.filter(({ write }) => write)).toEqual([]);
  });
});

function vcenter() {
  const simulator = new SimulatedVCenter();
  const { state } = simulator;
  const front = new Front(simulator);
  const io = { env: govcEnv('https://vc.test'), providers: [inProcess(vsphere, front)] };
  const root = `/${state.entity(state.entity(state.vmFolder).parent).name}/vm`;
  return {
    state,
    front,
    root,
    io,
    folder: state.folder('ci'),
    createdAt: new Date(Date.now() - DAY).toISOString(),
    exist: (...ids: string[]) => ids.map((id) => state.snapshot().has(id)),
    /** Changes the vCenter once, when the first scan has ended. */
    afterScan(change: () => unknown) {
      let scans = 0;
      io.providers = io.providers.map((provider) => afterScans(provider, () => scans++ || change()));
    },
    async purge(flags: string[] = [], exitCode = 0, path = `${root}/ci`, more = {}) {
      const result = await command(['purge', '--vm-folder', path, ...flags, '--yes'], { ...io, ...more });
      expectExit(result, exitCode);
      return result;
    },
  };
}

describe('on vSphere', () => {
  it("refuses a folder that does not exist, and a datacenter's own folders", async () => {
    const { state, purge, root, exist, createdAt } = vcenter();
    const vm = state.vm('web', { createdAt });
    for (const path of [`${root}/typo`, root, root.replace(/\/vm$/, ''), 'ci']) await purge([], 2, path);
    expect(exist(vm)).toEqual([true]);
  });

  it('keeps the folder itself, attached volumes, and all that a kept subfolder contains', async () => {
    const { state, purge, folder, exist } = vcenter();
    const kept = state.folder('pets', folder);
    state.setAttribute(kept, 'cloudreap-keep', 'yes');
    const [pet, vm] = [kept, folder].map((one) => state.vm('web', { folder: one }));
    const volume = state.volume('data', { clusters: [] });
    state.attachVolume(vm, volume);
    await purge(['--older-than', '0', '--data']);
    expect(exist(folder, pet, volume, vm)).toEqual([true, true, true, false]);
  });

  it("does not trust the date of a VM that has no creation event and has its template's date", async () => {
    const { state, purge, folder, exist, createdAt } = vcenter();
    state.vm('golden', { template: true, createdAt });
    const vm = state.vm('clone', { folder, createdAt });
    expect((await purge()).entry({ id: vm }).reason).toBe('the age of VM clone is unknown');
    expect(exist(vm)).toEqual([true]);
  });

  it('takes a VM with a second disk for data, and leaves a VM that an extension manages', async () => {
    const { state, purge, folder, exist } = vcenter();
    const [database, worker, web] = ['database', 'worker', 'web'].map((name) => state.vm(name, { folder }));
    for (const [vm, name] of [
      [database, 'database'],
      [worker, 'worker'],
    ])
      state.attachDisk(vm, `[LocalDS_0] ${vm}/${name}_1.vmdk`);
    const placeholder = state.vm('placeholder', { folder, managedBy: 'com.vmware.vcDr' });
    await purge(['--older-than', '0']);
    expect(exist(database, worker, web, placeholder)).toEqual([true, true, false, true]);
    await purge(['--older-than', '0', '--data']);
    expect(exist(database, worker, placeholder)).toEqual([false, false, true]);
  });

  it('keeps a VM that becomes a template after the scan', async () => {
    const { state, purge, folder, exist, afterScan } = vcenter();
    const [golden, other] = ['golden', 'other'].map((name) => state.vm(name, { folder, power: 'poweredOff' }));
    afterScan(() => Object.assign(state.entity(golden).vm, { template: true }));
    await purge(['--older-than', '0']);
    expect(exist(golden, other)).toEqual([true, false]);
  });

  it('keeps the VMs of a subfolder that is moved out after the scan', async () => {
    const { state, purge, folder, exist, createdAt, afterScan } = vcenter();
    const pets = state.folder('pets', folder);
    const vms = [pets, folder].map((one) => state.vm('web', { folder: one, createdAt }));
    afterScan(() => Object.assign(state.entity(pets), { parent: state.vmFolder }));
    await purge();
    expect(exist(...vms)).toEqual([true, false]);
  });

  it('destroy --tag --older-than dates a clone by its event', async () => {
    const { state, io, exist, createdAt } = vcenter();
    const tag = state.tag('shop', state.category('team'));
    const vms = [createdAt, new Date().toISOString()].map((clonedAt) => state.vm('web', { createdAt, clonedAt }));
    for (const vm of vms) state.attachTag(tag, vm);
    expectExit(await command(['destroy', '--tag', 'team=shop', '--older-than', '1h', '--yes'], io), 0);
    expect(exist(...vms)).toEqual([false, true]);
  });

  it("finishes a cluster after a kill, although the named folder was the cluster's own and is gone", async () => {
    const { state, purge, front, root, exist, createdAt } = vcenter();
    const cluster = await seedCluster(state, A, { vms: 0, volumes: 0, createdAt });
    const life = new AbortController();
    front.middleware.push((exchange, next) =>
      exchange.method === 'DELETE' ? (life.abort(), Promise.resolve('cut')) : next(),
    );
    await purge([], 1, `${root}/${A}`, { signal: life.signal });
    front.middleware.length = 0;
    expect(exist(cluster.folder, cluster.category)).toEqual([false, true]);
    await purge([], 0, `${root}/${A}`);
    expect(exist(cluster.category)).toEqual([false]);
  });
});
