import { describe, expect, it } from 'vitest';
import { AzureCloud } from '../../simulators/azure/cloud.ts';
import { addCluster } from '../../simulators/azure/cluster.ts';
import { Group, owned } from '../../simulators/azure/parts.ts';
import { Front } from '../../simulators/shared/server.ts';
import { azureAt, ENV, FLAGS, ORIGIN } from '../providers/azure/in-memory.ts';
import { simulatedBackend } from '../providers/openstack/support/backend.ts';
import { DAY } from '../prune/support.ts';
import {
  expectExtensionSpares,
  expectKeepHolds,
  expectKeepHoldsOnLoadBalancer,
  MINE,
  NEIGHBOUR,
  ON_OPENSTACK,
} from './scenes.ts';
import { expectExtensionCanBeTakenBack } from './shorten-scenes.ts';

describe('on OpenStack', () => {
  it.each(Object.entries(ON_OPENSTACK))('%s', async (_title, expectScene) =>
    expectScene(await simulatedBackend({ buildMs: 0, deleteMs: {} })),
  );

  it('unkeep waits for a load balancer to apply one change of tags before it sends the next', async () =>
    expectKeepHoldsOnLoadBalancer(await simulatedBackend({ buildMs: 300, deleteMs: {} })));
});

describe.each(['a whole cluster', 'only a disk'])('on Azure, for %s', (what) => {
  function subscription(...ids: string[]) {
    const cloud = new AzureCloud();
    const createdAt = Date.now() - DAY;
    const common = new Group(cloud, 'common', undefined, createdAt);
    for (const id of ids) {
      if (what === 'only a disk') common.disk(`pvc-${id}`, owned(id));
      else addCluster(cloud, { id, workers: 0, createdAt });
    }
    const io = { env: ENV, providers: [azureAt(new Front(cloud))] };
    return { cloud, io, target: { provider: 'azure', armEndpoint: ORIGIN }, flags: FLAGS };
  }

  it('an extension spares it', async () => {
    const site = subscription(MINE, NEIGHBOUR);
    await expectExtensionSpares(site);
    expect([...site.cloud.snapshot().keys()].filter((id) => id.includes(NEIGHBOUR))).toEqual([]);
  });

  it('an extension can be shortened and cancelled', () => expectExtensionCanBeTakenBack(subscription(MINE)));

  it('keep holds until unkeep', () => expectKeepHolds(subscription(MINE)));
});
