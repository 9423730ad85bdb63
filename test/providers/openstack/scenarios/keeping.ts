// Keep tags, locks and protected flags.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { clusterTag } from '../../../../simulators/openstack/producers.ts';
import { scratchDir } from '../../../support/cli.ts';
import { csiFields, installerFields } from '../support/cluster-builder.ts';
import { A, B, type Scenario, type Stage } from '../support/scenario.ts';

const tags = [clusterTag(A)];

/** One machine is kept with all that it needs, while a second one is deleted. */
async function buildOneKeptMachine({ gone, kept }: Stage, fields: object) {
  const network = await kept.clusterNetwork(A);
  const groups = [await kept.securityGroup(`${A}-master`, installerFields(A))];
  const group = await kept.serverGroup(`${A}-master`);
  await gone.securityGroup(`${A}-worker`, installerFields(A));
  const [stays] = await Promise.all([
    kept.machine(A, `${A}-master-0`, network, { groups, group, trunk: true, ...fields }),
    gone.machine(A, `${A}-master-1`, network, { groups, group }),
  ]);
  return stays.server;
}

export const keeping: Scenario[] = [
  {
    name: 'keep tags that block nothing give exit 0',
    async build({ gone, kept }) {
      const marked = await Promise.all([
        kept.image(`${A}-rhcos`, { tags: [...tags, 'cloudreap-keep'] }),
        kept.floatingIp(undefined, { tags: [...tags, 'cloudreap-keep=until March'] }),
        kept.securityGroup(`${A}-master`, { tags: [...tags, 'shiftstack-prune=keep'] }),
        kept.persistentVolume(A, { metadata: { 'cloudreap-keep': 'yes' } }),
        kept.persistentVolume(A, { metadata: { 'janitor.capi.azimuth-cloud.com/keep': 'true' } }),
        kept.persistentShare(A, { 'cloudreap-keep': 'true' }),
        kept.registry(A, ['blob'], { 'cloudreap-keep': 'true' }),
      ]);
      await gone.persistentVolume(A, { metadata: { 'cloudreap-keep': 'false' } });
      await gone.securityGroup(`${A}-worker`, { tags: [...tags, 'cloudreap-keep=false'] });
      return { verdicts: { kept: marked } };
    },
  },
  {
    name: 'a server with a keep tag keeps its trunk, port, groups and network',
    simulatorOnly: 'the lab would only be slower',
    exit: 3,
    async build(stage) {
      const server = await buildOneKeptMachine(stage, { metadata: { 'cloudreap-keep': 'forensics' } });
      return { verdicts: { kept: [server] }, says: ['cloudreap-keep'] };
    },
  },
  {
    name: 'a kept root volume blocks its server, and a kept snapshot its volume',
    exit: 3,
    async build({ kept }) {
      const metadata = { 'cloudreap-keep': 'true' };
      const rootVolume = await kept.rootVolume(`${A}-master-0`, { metadata });
      const { server } = await kept.machine(A, `${A}-master-0`, await kept.network('shared'), { rootVolume });
      const snapshot = await kept.snapshot('snapshot-1', await kept.persistentVolume(A), csiFields(A, metadata));
      return { verdicts: { kept: [rootVolume, snapshot], marked: [server] } };
    },
  },
  {
    name: '--keep-data keeps storage, but not root volumes',
    flags: ['--keep-data'],
    async build({ gone, kept }) {
      const server = await gone.server(`${A}-master-0`, [], {
        tags,
        rootVolume: await gone.rootVolume(`${A}-master-0`),
      });
      const volume = kept.claim(await kept.attach(await kept.persistentVolume(A), server), { status: 'available' });
      const share = await kept.persistentShare(A);
      const data = [
        await kept.snapshot('snapshot-1', volume, csiFields(A)),
        await kept.csiShareSnapshot(share),
        await kept.registry(A),
      ];
      await gone.image(`${A}-rhcos`, { tags });
      return { verdicts: { kept: [volume, share, ...data] } };
    },
  },
  {
    name: '--keep-data does not keep a root volume that has outlived its server',
    flags: ['--keep-data'],
    async build({ gone, kept }) {
      const machine = `${A}-master-0`;
      const metadata = { 'cloudreap-cluster': A };
      await gone.volume('', { bootable: true, metadata });
      await kept.volume(`${machine}-etcd`, { description: `Additional block device for ${machine}`, metadata });
      await kept.persistentVolume(A, { bootable: true });
    },
  },
  {
    name: 'a protected image alone gives exit 3',
    exit: 3,
    async build({ gone, kept }) {
      await gone.image(`${A}-ignition`, { tags });
      return { verdicts: { kept: [await kept.image(`${A}-rhcos`, { tags, protected: true })] }, says: ['protected'] };
    },
  },
  {
    name: "an admin, who could delete both, leaves a locked server and another project's twin",
    asAdmin: true,
    exit: 3,
    async build(stage) {
      const twin = await stage.elsewhere();
      const { network } = await twin.cluster(A, { masters: 0, workers: 0 });
      const [server] = await Promise.all([
        buildOneKeptMachine(stage, {}),
        twin.service(A, 'front', network),
        twin.persistentVolume(A),
      ]);
      await stage.kept.lock(server);
      await stage.kept.persistentVolume(B);
      return { verdicts: { kept: [server] }, says: ['locked'] };
    },
  },
  {
    name: 'a keep tag that is set after the scan is still honoured',
    simulatorOnly: 'the tag has to come between two requests',
    surprises: true,
    async build({ gone, either, sim, session }) {
      await gone.image(`${A}-rhcos`, { tags });
      const address = await either.floatingIp(undefined, { description: `${A}-bootstrap-fip` });
      return {
        async fault(exchange, next) {
          const isTarget = exchange.method === 'DELETE' && exchange.url.pathname.endsWith(address.id);
          if (isTarget) await session.call('network', 'PUT', `/floatingips/${address.id}/tags/cloudreap-keep`);
          return next();
        },
        verify: () => expect(sim.tables.floatingIp.get(address.id)?.tags).toEqual(['cloudreap-keep']),
      };
    },
  },
  {
    name: "the config's keep rules",
    simulatorOnly: 'the cloud plays no part in it',
    async build({ gone, kept }) {
      const config = join(scratchDir(), 'config.yaml');
      const volume = await kept.persistentVolume(A);
      const image = await kept.image(`${A}-rhcos`, { tags: [...tags, 'golden'] });
      await gone.persistentVolume(A);
      const keep = [{ id: volume.id }, { tag: 'golden' }];
      writeFileSync(config, JSON.stringify({ targets: [{ name: 'ci', provider: 'openstack' }], keep }));
      return { flags: ['--config', config], verdicts: { kept: [volume, image] } };
    },
  },
];
