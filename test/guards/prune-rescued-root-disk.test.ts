// A machine's part is an orphan only while it has the name that its producer gave it.
import { writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { owned } from '../../simulators/azure/parts.ts';
import { cli } from '../support/cli.ts';
import { expectExit, ID, runningCluster, runningOnAzure, runningOnVsphere } from '../prune/support.ts';

const MACHINE = `${ID}-master-3`;
const RENAMED = 'does not have the name that its controller would give it';

describe('on OpenStack', () => {
  const rootVolume = (site, name: string, machine = MACHINE) =>
    site.seed.volume({ name, description: `Root volume for ${machine}` });

  it.each([`${MACHINE}-root-SAVED-for-etcd-restore`, `${MACHINE}-saved`, 'etcd-backup'])(
    'a root volume that is now named %s is no orphan for a prune, a sweep or an audit',
    async (name) => {
      const site = await runningCluster();
      const saved = rootVolume(site, name);
      const leaked = rootVolume(site, `${ID}-master-4-root`, `${ID}-master-4`);
      const { report } = await site.run(['audit']);
      expect(report.orphans.map(({ id }) => id)).toEqual([leaked.id]);
      for (const flags of [[], ['--unowned', '--kind', 'volume']])
        expect((await site.plan('--data', ...flags)).entry(saved)?.state).not.toBe('planned');

      const sweep = { select: ['ci-*'], ttl: '8h', grace: '0', prune: { select: ['prod-*'] } };
      const config = { targets: [{ name: 'ci', provider: 'openstack', sweep }], state: { dir: site.file('state') } };
      writeFileSync(site.file('config.json'), JSON.stringify(config));
      for (let pass = 0; pass < 2; pass++) expectExit(await cli(['sweep', '--config', 'config.json'], site.io), 0);
      expect([saved, leaked].map(site.exists)).toEqual([true, false]);
    },
  );

  it.each([`${MACHINE}-root-SAVED`, 'etcd-backup'])(
    'a destroy leaves and names a root volume called %s',
    async (name) => {
      const site = await runningCluster();
      const saved = rootVolume(site, name);
      const leaked = rootVolume(site, `${MACHINE}-root`);
      const { entry } = await site.run(['destroy', '--cluster-id', ID, '--yes']);
      expect([saved, leaked].map(site.exists)).toEqual([true, false]);
      expect(entry(saved)).toMatchObject({ verdict: 'suspected', evidence: [expect.stringContaining('was renamed')] });
    },
  );

  it.each(['volume', 'port', 'trunk', 'server'])(
    'a stopped machine stays whole if its %s was renamed',
    async (kind) => {
      const site = await runningCluster();
      const { port, trunk } = site.leakPort('d4c8z');
      const name = `${ID}-worker-0-d4c8z`;
      const volume = Object.assign(rootVolume(site, `${name}-root`, name), { bootable: true });
      const server = site.seed.server({
        name,
        imageRef: '',
        ports: [port],
        rootVolume: volume,
        metadata: { openshiftClusterID: ID },
      });
      server.status = 'SHUTOFF';
      const parts = { volume, port, trunk, server };
      for (const part of Object.values(parts)) await site.expectFate(part, 'goes');
      parts[kind].name += '-saved';
      for (const part of Object.values(parts)) await site.expectFate(part, RENAMED);
    },
  );

  it.each([
    [`${ID}-worker-0-b7x2k-0-keep`, RENAMED],
    [`old-${ID}-worker-0-b7x2k-0`, RENAMED],
    ['reserved-for-database-1', RENAMED],
    [`${ID}-worker-0-b7x2k-1`, 'goes'],
    ['infra-b7x2k-0', 'goes'],
  ])('an unbound port and trunk named %s: %s', async (name, fate) => {
    const site = await runningCluster();
    const { port, trunk } = site.leakPort();
    port.name = trunk.name = name;
    await site.expectFate(port, fate);
  });

  it("a port's suffix counts as the producer's once a running machine has it too", async () => {
    const site = await runningCluster();
    const { port, trunk } = site.leakPort();
    port.name = trunk.name = `${ID}-worker-0-b7x2k-primary`;
    await site.expectFate(port, RENAMED);
    const [worker] = site.cluster.workers;
    worker.port.name = `${worker.server.name}-primary`;
    await site.expectFate(port, 'goes');
  });
});

it('on Azure, a copy of an OS disk is data and no orphan', async () => {
  const { cluster, run } = await runningOnAzure();
  const addDisk = (name: string, createOption: string) => ({
    id: cluster.group.disk(name, owned(ID), { osType: 'Linux', creationData: { createOption } }),
  });
  const leaked = addDisk(`${MACHINE}_OSDisk`, 'FromImage');
  const saved = [addDisk(`${MACHINE}-saved_OSDisk`, 'Copy'), addDisk(`${MACHINE}_OSDisk_saved`, 'Import')];
  const pruned = await run(['prune', '--dry-run']);
  expect(pruned.report.resources.filter(({ state }) => state === 'planned').map(({ key }) => key)).toEqual([
    pruned.entry(leaked).key,
  ]);
  const { entry } = await run(['destroy', '--cluster-id', ID, '--keep-data', '--dry-run']);
  expect(saved.map((disk) => entry(disk).verdict)).toEqual(['kept', 'kept']);
});

it('on vSphere, a VM that was renamed stays with its disk', async () => {
  const site = await runningOnVsphere();
  const saved = site.leakVm('b7x2k');
  const leaked = site.leakVm('c5v9m');
  site.state.entity(saved).name += '-saved';
  expectExit(await site.run(['prune', '--yes', ...site.asking]), 0);
  expect([saved, leaked].map((vm) => site.state.entities.has(vm))).toEqual([true, false]);
});
