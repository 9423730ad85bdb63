// Microsoft's own clients, unchanged, against the simulator on loopback HTTPS.
import { readFileSync } from 'node:fs';
import { ComputeManagementClient } from '@azure/arm-compute';
import { ResourceManagementClient } from '@azure/arm-resources';
import { ClientSecretCredential } from '@azure/identity';
import { describe, expect, it, onTestFinished } from 'vitest';
import { AzureCloud, type AzureOptions, SUBSCRIPTION } from '../../../simulators/azure/cloud.ts';
import { addCluster } from '../../../simulators/azure/cluster.ts';
import { CLIENT_ID, CLIENT_SECRET, TENANT } from '../../../simulators/azure/directory.ts';
import { addLock, Group, owned, ref } from '../../../simulators/azure/parts.ts';
import { serveAzure } from '../../../simulators/azure/serve.ts';
import { cli } from '../../support/cli.ts';
import { fault, ID } from './scene.ts';

const GROUP = `${ID}-rg`;
const QUICKLY = { updateIntervalInMs: 1 };

async function serve(options: AzureOptions = {}, secret = CLIENT_SECRET) {
  const cloud = new AzureCloud(options);
  const cluster = addCluster(cloud, { id: ID });
  const served = await serveAzure(cloud);
  onTestFinished(() => served.close());
  const { url } = served;
  const tlsOptions = { ca: readFileSync(served.caFile, 'utf8') };
  const login = { authorityHost: url, disableInstanceDiscovery: true, tlsOptions };
  const credential = new ClientSecretCredential(TENANT, CLIENT_ID, secret, login);
  const common = { endpoint: url, tlsOptions };
  const resources = new ResourceManagementClient(credential, SUBSCRIPTION, { ...common, $host: url });
  const credentials = { scopes: [`${url}/.default`] };
  const compute = new ComputeManagementClient(credential, SUBSCRIPTION, { ...common, credentials });
  return { cloud, cluster, served, resources, compute };
}

async function all<Value>(pages: AsyncIterable<Value>) {
  const values: Value[] = [];
  for await (const value of pages) values.push(value);
  return values;
}

describe("Microsoft's clients", () => {
  it('log in, and read listings through empty and small pages', async () => {
    const { resources, compute, cluster } = await serve({ pageSize: 5, emptyPages: true });
    expect(await all(resources.resourceGroups.list())).toMatchObject([{ name: GROUP, tags: owned(ID) }]);
    const listed = await all(resources.resources.listByResourceGroup(GROUP, { expand: 'createdTime' }));
    expect(listed.filter(({ type }) => type === 'Microsoft.Compute/disks')).toHaveLength(8);
    expect(listed.filter(({ createdTime, properties }) => properties || !(createdTime instanceof Date))).toEqual([]);
    const machines = await all(compute.virtualMachines.listAll());
    expect(machines.map(({ zones }) => zones[0])).toEqual(['1', '2', '3', '1', '2', '3']);
    expect(machines[0].storageProfile.osDisk.managedDisk.id).toBe(cluster.masters[0].disk);
    expect(await compute.disks.get(GROUP, `${ID}-master-0_OSDisk`)).toMatchObject({
      managedBy: cluster.masters[0].id,
      diskState: 'Attached',
    });
  });

  it('are refused a wrong secret', async () => {
    const { resources } = await serve({}, 'wrong');
    await expect(resources.resourceGroups.get(GROUP)).rejects.toThrow('AADSTS7000215');
  });

  it('follow both polling styles to the end', async () => {
    const { cloud, cluster, served, resources, compute } = await serve({ deleteMs: { '*': 20 } });
    const [master] = cluster.masters;
    await compute.virtualMachines.delete(GROUP, `${ID}-master-0`, { ...QUICKLY, forceDeletion: true }).pollUntilDone();
    await resources.resources.beginDeleteByIdAndWait(master.nic, '2024-05-01', QUICKLY);
    expect([master.id, master.nic].filter((id) => cloud.get(id))).toEqual([]);
    await resources.resourceGroups.beginDeleteAndWait(GROUP, QUICKLY);
    await expect(resources.resourceGroups.get(GROUP)).rejects.toMatchObject({ code: 'ResourceGroupNotFound' });
    const styles = served.front.log.map(({ url }) => /\/(operation\w+)\//.exec(url.pathname)?.[1]);
    expect(styles).toEqual(expect.arrayContaining(['operations', 'operationresults']));
  });

  it('understand refusals: in use, locked, and a group that cannot go', async () => {
    const { cloud, cluster, resources } = await serve();
    const remove = (id: string) => resources.resources.beginDeleteByIdAndWait(id, '2024-05-01', QUICKLY);
    await expect(remove(cluster.masters[0].nic)).rejects.toMatchObject({ statusCode: 400, code: 'NicInUse' });
    const lock = addLock(cloud, cluster.volumes[1]);
    await expect(remove(cluster.volumes[1])).rejects.toMatchObject({ statusCode: 409, code: 'ScopeLocked' });
    cloud.jobs.erase(cloud.get(lock));
    new Group(cloud, 'other').add('Network/bastionHosts/b', undefined, { subnet: ref(cluster.subnets[0]) });
    await expect(resources.resourceGroups.beginDeleteAndWait(GROUP, QUICKLY)).rejects.toMatchObject({
      statusCode: 409,
      code: 'ResourceGroupDeletionBlocked',
    });
  });

  it('change one tag through the Tags API', async () => {
    const { cloud, cluster, resources } = await serve();
    const patch = (operation: string, tags: Record<string, string>) =>
      resources.tagsOperations.beginUpdateAtScopeAndWait(cluster.identity, { operation, properties: { tags } });
    await patch('Merge', { team: 'a' });
    await patch('Delete', owned(ID));
    expect(cloud.get(cluster.identity).body.tags).toEqual({ team: 'a' });
  });

  it('read the wait that an empty token bucket asks for', async () => {
    const { resources } = await serve({ buckets: { reads: { size: 1, perSecond: 1e-6 } } });
    resources.pipeline.removePolicy({ phase: 'Retry' });
    await resources.resourceGroups.get(GROUP);
    const error = await resources.resourceGroups.get(GROUP).catch((refusal) => refusal);
    expect(error).toMatchObject({ statusCode: 429, code: 'SubscriptionRequestsThrottled' });
    expect(Number(error.response.headers.get('retry-after'))).toBeGreaterThan(0);
  });

  it('see nothing left after a destroy over the same socket, although a connection was cut', async () => {
    const { served, resources } = await serve();
    const mishaps = ['cut' as const, fault(500, 'InternalServerError')];
    served.front.middleware.push(async ({ write }, next) => (write && mishaps.pop()) || next());
    const { code } = await cli(['destroy', '--cluster-id', ID, '--yes', ...served.flags], { env: served.env });
    expect([code, mishaps, await all(resources.resources.list())]).toEqual([0, [], []]);
  });
});
