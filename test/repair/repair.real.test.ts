import { expect, it } from 'vitest';
import { CINDER_CLUSTER, clusterTag, machineApiTags } from '../../simulators/openstack/producers.ts';
import { ClusterBuilder, csiFields } from '../providers/openstack/support/cluster-builder.ts';
import { show } from '../providers/openstack/support/inventory.ts';
import { onLab } from '../providers/openstack/support/lab.ts';
import { command, expectExit, ID } from '../prune/support.ts';

it("on the lab, repair marks a worker's port and trunk and a CSI snapshot", () =>
  onLab(async ({ member, fixtures, provider, authUrl }) => {
    const make = new ClusterBuilder(member, fixtures);
    const { workers } = await make.cluster(ID, { masters: 0, trunk: true, workerTags: machineApiTags(ID) });
    const snapshot = await make.snapshot(
      'nightly',
      await make.persistentVolume(ID),
      csiFields(undefined, { team: 'web' }),
    );
    expectExit(await command(['repair'], { env: member.env(authUrl), providers: [provider] }), 0);
    for (const kind of ['port', 'trunk'] as const)
      expect(new Set((await show(member, kind, workers[0][kind].id)).tags)).toEqual(
        new Set([...machineApiTags(ID), clusterTag(ID)]),
      );
    expect((await show(member, 'snapshot', snapshot.id)).metadata).toEqual({ team: 'web', [CINDER_CLUSTER]: ID });
  }));
