// What only the management cluster of Cluster API on OpenStack can tell.
import { describe, expect, it } from 'vitest';
import * as k8s from '../../simulators/kubernetes/objects.ts';
import { capoDescription, clusterTag } from '../../simulators/openstack/producers.ts';
import { json } from '../../simulators/shared/server.ts';
import { expectExit, ID, runningCluster, runningUpstream } from './support.ts';

describe('a machine that is waiting for its server', () => {
  const MACHINE = 'demo-md-0-b2c4d-wait7';

  it("keeps its parts unless the management cluster's kubeconfig shows that it is gone", async () => {
    const { site, own, management, managed } = await runningUpstream();
    const port = own.portOf(MACHINE);
    const root = site.seed.volume({ name: `${MACHINE}-root`, description: `Root volume for ${MACHINE}` });
    const parts = [port, site.seed.trunk(port, { name: port.name, description: port.description }), root];
    const prune = ['prune', '--cluster-id', 'team1-demo', '--older-than', '0', '--yes'];

    const alone = await site.run(prune);
    expectExit(alone, 0);
    expect(parts.map((one) => alone.entry(one).remedy)).toEqual(
      parts.map(() => "pass its management cluster's --kubeconfig"),
    );
    expect((await site.run(['audit'])).report.orphans).toEqual([]);
    management.put([k8s.upstreamMachine(`team1/${MACHINE}`, 'demo')]);
    expectExit(await site.run([...prune, ...managed]), 0);
    expect(site.writes()).toEqual([]);

    const gone = own.portOf('demo-md-0-b2c4d-x7k2p');
    expectExit(await site.run([...prune, ...managed]), 0);
    expect([...parts, gone].map(site.exists)).toEqual([true, true, true, false]);
  });

  it("may be a hosted OpenShift cluster's, but not the installer's or the Machine API's", async () => {
    const site = await runningCluster();
    const [hosted, installers] = ['pool-x7k2p', 'master-2'].map((machine) =>
      site.seed.port(site.cluster.network, {
        name: `${ID}-${machine}-0`,
        description: capoDescription(ID),
        tags: [clusterTag(ID)],
      }),
    );
    const { port } = site.leakPort();
    const { entry } = await site.run(['prune', '--dry-run']);
    expect([hosted, installers, port].map((one) => entry(one).state)).toEqual(['stays', 'planned', 'planned']);
  });
});

describe("ORC's objects", () => {
  it.each([
    ['its id', ({ id }) => k8s.orcObject('Port', 'team1/spare', {}, { id })],
    ['an import by id', ({ id }) => k8s.orcObject('Port', 'team1/spare', { import: { id } })],
    ['an import by name', ({ name }) => k8s.orcObject('Port', 'team1/spare', { import: { filter: { name } } })],
    ["the object's name", ({ name }) => k8s.orcObject('Port', `team1/${name}`, { resource: {} })],
    [
      "a trunk's subport",
      ({ id }) => k8s.orcObject('Trunk', 'team1/t', {}, { id: 't', resource: { subports: [{ portID: id }] } }),
    ],
  ])('protect a port by %s', async (_, objectFor) => {
    const { own, management, plan, managed } = await runningUpstream();
    const port = own.portOf('demo-md-0-b7x2k');
    management.put([k8s.orcObject('Port', `other/${port.name}`, {}, { id: own.port.id })]);
    expect((await plan(...managed)).entry(port).state).toBe('planned');
    management.put([objectFor(port)]);
    expect((await plan(...managed)).entry(port).reason).toContain('refers to it');
  });

  it('hold everything back if they cannot be listed', async () => {
    const site = await runningCluster();
    const orphans = [site.leakPort().port, site.leakService(), site.leakVolume()];
    site.kube.put([k8s.orcObject('Volume', 'team1/data')]);
    site.kube.answer('volumes', () => json(403, {}));
    const { code, entry } = await site.plan('--data');
    expect([code, ...orphans.map((one) => entry(one).state)]).toEqual([1, 'held', 'held', 'held']);
  });
});
