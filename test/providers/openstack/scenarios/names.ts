// Names that look like the cluster's and are not, and the ways a person settles a doubt.
import { expect } from 'vitest';
import { capoDescription, clusterTag, INSTALLER } from '../../../../simulators/openstack/producers.ts';
import { installerFields } from '../support/cluster-builder.ts';
import { A, B, type Scenario } from '../support/scenario.ts';

export const names: Scenario[] = [
  {
    name: 'nothing of the cluster is there',
    simulatorOnly: 'the lab would only be slower',
    async build({ kept }) {
      await kept.cluster(B, { masters: 0, workers: 0 });
      return { verify: ({ report }) => expect(report.outcome).toBe('nothing-found') };
    },
  },
  {
    name: "a live cluster's id starts with the id being destroyed",
    simulatorOnly: 'the lab would only be slower',
    async build({ gone, kept }) {
      const neighbour = `${A}-b2c4d`;
      const [, cluster] = await Promise.all([gone.cluster(A, { workers: 0 }), kept.cluster(neighbour, { masters: 0 })]);
      await kept.service(neighbour, 'front', cluster.network);
      await kept.volume(`${neighbour}-dynamic-pvc-7c9e6679-7425-40de-944b-e07fc1f90ae7`);
      await kept.rootVolume(`${neighbour}-worker-0-q8r9s`);
      await kept.registry(neighbour);
      await gone.volume(`${A}-dynamic-pvc-16fd2706-8baf-433b-82eb-8c7fada847da`);
    },
  },
  {
    name: 'of two ids that fit a name, the longer wins',
    async build({ gone, kept }) {
      const neighbour = `${A}-worker-b2c4d`;
      await gone.image(`${A}-rhcos`, { tags: [clusterTag(A)] });
      await kept.image(`${neighbour}-rhcos`, { tags: [clusterTag(neighbour)] });
      await kept.serverGroup(`${neighbour}-master`);
      await kept.rootVolume(`${neighbour}-master-0`);
    },
  },
  {
    name: 'tags that differ in case, hold the id as a part, or name nobody',
    async build({ gone, kept }) {
      const upper = A.toUpperCase();
      await gone.securityGroup(`${A}-master`, installerFields(A));
      const network = await kept.network(`${upper}-openshift`, installerFields(upper));
      await kept.server(`${upper}-master-0`, [], {
        tags: [clusterTag(upper)],
        metadata: { openshiftClusterID: upper },
      });
      await kept.port('longer', network, { tags: [clusterTag(`${A}x`), `not-${clusterTag(A)}`] });
      await kept.port('mentions', network, { description: `do not delete: replaces ${A}` });
      await kept.port('other-namespace', network, { description: capoDescription(`staging-${A}`) });
      await kept.image(`${upper}-rhcos`, { tags: [clusterTag(upper)] });
      await kept.container('uploads', { Openshiftclusterid: upper });
      for (const name of [upper, 'kubernetes', '']) await kept.persistentVolume(name);
    },
  },
  {
    name: 'a name pattern yields to another ownership tag, and a bare prefix is only suspected',
    async build({ gone, kept }) {
      await gone.image(`${A}-rhcos`, { tags: [clusterTag(A)] });
      await kept.securityGroup(`${A}-master`, { description: INSTALLER, tags: [clusterTag(B)] });
      await kept.persistentVolume(B, { name: `${A}-dynamic-pvc-16fd2706-8baf-433b-82eb-8c7fada847da` });
      await kept.container(`${A}-image-registry-chosen-by-the-user`);
      const suspected = [await kept.volume(`${A}-etcd-backup`), await kept.securityGroup(`${A}-worker`)];
      return { verdicts: { suspected }, says: [`${A}-etcd-backup`, '--include'] };
    },
  },
  {
    name: 'server groups: the zone must be real, or every member owned',
    async build({ gone, kept }) {
      await gone.serverGroup(`${A}-worker-nova`);
      await gone.serverGroup(`${A}-master-nova`);
      const group = await gone.serverGroup(`${A}-worker-retired`);
      await gone.server(`${A}-worker-1-q8r9s`, [], { group, tags: [clusterTag(A)] });
      await kept.serverGroup(`${A}-worker-experiments`);
      await kept.server('lodger', [], { group: await kept.serverGroup(`${A}-worker-mixed`) });
    },
  },
  {
    name: '--include takes a suspected and a foreign resource, and no other',
    runsOnce: true,
    async build({ gone, kept }) {
      const network = await gone.clusterNetwork(A);
      const volume = await gone.volume(`${A}-etcd-backup`);
      const port = await gone.port('appliance', network, { device_owner: 'vendor:firewall', device_id: 'fw-1' });
      await kept.volume(`${A}-notes`);
      return { flags: ['--include', volume.name, '--include', port.id], verdicts: { suspected: [volume] } };
    },
  },
];
