// Cluster API manages the tags of its security groups, ports and trunks, so cloudreap writes none of its own there.
import { describe, expect, it } from 'vitest';
import { capoDescription, clusterTag, seedCluster, seedSite } from '../../../simulators/openstack/producers.ts';
import { ID, openProject, SMALL } from '../../guards/openstack-project.ts';

const CLUSTER = 'team2-bare';

/** It runs on the user's network, so Cluster API has made only its group and its machine. */
function seedOnUsersNetwork({ hasServer = true, name = 'bare', tags = [] as string[] } = {}) {
  const project = openProject();
  const { seed } = project;
  const { network } = seedSite(seed, { network: 'users', subnet: 'users', router: 'users' });
  const group = seed.securityGroup({ name: `k8s-cluster-team2-${name}-secgroup-worker` });
  const ownership = { name: `${name}-md-0-x2x4z-0`, description: capoDescription(name) };
  const port = seed.port(network, { ...ownership, security_groups: [group.id] });
  const trunk = seed.trunk(port, ownership);
  const server = hasServer ? seed.server({ name: `${name}-md-0-x2x4z`, ports: [port], tags }) : undefined;
  return { project, server, listManagedTags: () => [group, port, trunk].flatMap((one) => one.tags) };
}

describe.each([['keep'], ['extend', '--for', '2d']])('%s', (command, ...flags) => {
  it("tags a Cluster API cluster's server, and none of what the provider reconciles", async () => {
    const { project, server, listManagedTags } = seedOnUsersNetwork();
    const { code } = await project.run([command, CLUSTER, ...flags]);
    expect([code, listManagedTags()]).toEqual([0, []]);
    expect(Object.keys(server?.metadata ?? {})).toEqual([expect.stringMatching(/^cloudreap-/)]);
  });

  it('writes nothing, says why and exits 3 if the cluster has nothing else', async () => {
    const { project, listManagedTags } = seedOnUsersNetwork({ hasServer: false });
    const { code, stdout } = await project.run([command, CLUSTER, ...flags]);
    expect([code, listManagedTags()]).toEqual([3, []]);
    expect(stdout).toContain('spec.tags');
  });

  it("still tags the Machine API's ports, whose tags are written only once", async () => {
    const project = openProject();
    const { network } = seedSite(project.seed, { network: 'users', subnet: 'users', router: 'users' });
    const description = capoDescription(`openshift-machine-api-${ID}`);
    const port = project.seed.port(network, { name: `${ID}-worker-0-x2x4z-0`, description });
    const { code } = await project.run([command, ID, ...flags]);
    expect([code, port.tags]).toEqual([0, [expect.stringMatching(/^cloudreap-/)]]);
  });
});

describe('repair', () => {
  it("puts no tag on what Cluster API reconciles, even if the cluster's name looks like another producer's", async () => {
    const { project, listManagedTags } = seedOnUsersNetwork({ name: 'kuryr', tags: [clusterTag('team2-kuryr')] });
    const { code } = await project.run(['repair', '--yes']);
    expect([code, listManagedTags()]).toEqual([0, []]);
  });

  it("tags the port that the installer's own Cluster API made, since that has stopped", async () => {
    const project = openProject();
    const { port } = seedCluster(project.seed, ID, SMALL).masters[0];
    Object.assign(port, { tags: [], description: capoDescription(`openshift-cluster-api-guests-${ID}`) });
    const { code } = await project.run(['repair', '--yes']);
    expect([code, port.tags]).toEqual([0, [clusterTag(ID)]]);
  });
});
