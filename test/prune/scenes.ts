// On each cloud, a running cluster loses its orphans of every kind and nothing else. Any API server can serve these.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect } from 'vitest';
import { vsphere } from '../../providers/vsphere/entry.ts';
import { AzureCloud } from '../../simulators/azure/cloud.ts';
import { addCluster, addFrontend, addLeakedParts } from '../../simulators/azure/cluster.ts';
import { CSI_DISK, forService, owned, ref } from '../../simulators/azure/parts.ts';
import {
  annotated,
  claim,
  csi,
  machine,
  openshift,
  persistentVolume,
  pod,
  service,
  snapshotContent,
  volumeMigration,
} from '../../simulators/kubernetes/objects.ts';
import { capoDescription, machineApiTags } from '../../simulators/openstack/producers.ts';
import { Front } from '../../simulators/shared/server.ts';
import { seedCluster } from '../../simulators/vsphere/seed.ts';
import { govcEnv, SimulatedVCenter } from '../../simulators/vsphere/simulator.ts';
import { buildBiosUuid } from '../../simulators/vsphere/state.ts';
import { azureAt, ENV, FLAGS } from '../providers/azure/in-memory.ts';
import type { Backend } from '../providers/openstack/support/backend.ts';
import { ClusterBuilder } from '../providers/openstack/support/cluster-builder.ts';
import { inventory, show } from '../providers/openstack/support/inventory.ts';
import { until } from '../providers/openstack/support/session.ts';
import { scratchDir } from '../support/cli.ts';
import { inProcess } from '../support/in-process.ts';
import { command, DAY, expectExit, ID, type Kube } from './support.ts';

/** First without Kubernetes, then with it, then the data through a saved plan. Each gives the ids that went. */
async function pruneInStages(kube: Kube, io: object, flags: string[], ids: () => Promise<string[]> | string[]) {
  const [plan, asking] = [join(scratchDir(), 'plan.json'), ['--kubeconfig', kube.kubeconfig]];
  const stage = async (...argv: string[]) => {
    const before = await ids();
    const result = await command(argv, io);
    expectExit(result, 0);
    const after = new Set(await ids());
    return before.filter((id) => !after.has(id)).sort();
  };
  const prune = ['prune', '--cluster-id', ID, ...flags];
  const stages = { cloud: await stage(...prune, '--yes'), kubernetes: await stage(...prune, ...asking, '--yes') };
  expect(await stage(...prune, ...asking, '--data', '--dry-run', '--save-plan', plan)).toEqual([]);
  const data = await stage('apply', plan, '--yes');
  expect((await command([...prune, ...asking, '--data', '--dry-run'], io)).report.outcome).toBe('nothing-found');
  return { ...stages, data };
}

const sorted = (...things: ({ id: string } | string)[]) =>
  things.map((one) => (typeof one === 'string' ? one.toLowerCase() : one.id)).sort();

export async function onOpenStack({ member, fixtures, provider, authUrl }: Backend, kube: Kube) {
  const make = new ClusterBuilder(member, fixtures);
  const { network, masters, workers, workerGroup } = await make.cluster(ID, { trunk: true });
  const ownership = { tags: machineApiTags(ID), description: capoDescription(`openshift-machine-api-${ID}`) };
  const partsOf = async (name: string) => {
    const port = await make.port(`${name}-0`, network, { ...ownership, groups: [workerGroup] });
    return [port, await make.trunk(port.name, port, ownership), await make.rootVolume(name)];
  };
  const [replaced, pending, stoppedName] = ['b7x2k', 'c5v9m', 'd4c8z'].map((suffix) => `${ID}-worker-0-${suffix}`);
  const leaked = await partsOf(replaced);
  const root = await make.rootVolume(stoppedName);
  const stopped = await make.machine(ID, stoppedName, network, { ownership, trunk: true, rootVolume: root });
  await member.call('compute', 'POST', `/servers/${stopped.server.id}/action`, { 'os-stop': null });
  await until('it stops', async () => (await show(member, 'server', stopped.server.id)).status === 'SHUTOFF');

  const tagOf = (name: string) => `kube_service_${ID}_web_${name}`;
  const gone = await make.service(ID, 'gone', network, { members: [workers[0].port] });
  const shared = await make.service(ID, 'first', network, { tags: [tagOf('second')], listeners: [] });
  const listeners = [];
  for (const [index, name] of ['first', 'second'].entries())
    listeners.push(await make.listener(`listener_0_${tagOf(name)}`, shared, 80 + index, { tags: [tagOf(name)] }));
  const pool = await make.pool(`pool_0_${tagOf('first')}`, shared, listeners[0]);
  const group = await make.serviceSecurityGroup(ID, 'gone');
  const [second, unbound] = await kube.put([
    annotated(service('web/second'), { 'loadbalancer.openstack.org/load-balancer-id': shared.id }),
    claim('web/new'),
  ]);
  await make.securityGroup(`lb-sg-${second.metadata.uid}-web-second`, {
    description: `Security Group for web/second Service LoadBalancer in cluster ${ID}`,
  });
  await make.floatingIp(undefined, {
    description: `Floating IP for Kubernetes external service web/kept from cluster ${ID}`,
  });

  const volumes = [];
  for (const name of [undefined, undefined, undefined, undefined, `pvc-${unbound.metadata.uid}`])
    volumes.push(await make.persistentVolume(ID, name && { name }));
  const [volume, released, inline, backedUp] = volumes;
  await make.snapshot(`snapshot-${randomUUID()}`, backedUp);
  const [share, mounted] = [await make.persistentShare(ID), await make.persistentShare(ID)];
  await make.port('users-spare', network);
  await kube.put([
    ...openshift(
      ID,
      [...masters, ...workers].map(({ server }) => [server.name, `openstack:///${server.id}`] as const),
    ),
    machine(pending),
    persistentVolume('released', csi('cinder.csi.openstack.org', released.id)),
    persistentVolume('static', csi('nfs.manila.csi.openstack.org', 'any text', { shareID: mounted.id })),
    pod('web/inline', { cinder: { volumeID: inline.id } }),
    snapshotContent('other', randomUUID()),
  ]);

  const io = { env: member.env(authUrl), providers: [provider] };
  const ids = async () =>
    [...(await inventory(member)).values()].flatMap(({ id, device_owner: owner, name }) =>
      owner?.startsWith('network:') || name?.startsWith('octavia-lb-vrrp') || /^lb-[0-9a-f]/.test(name ?? '') ? [] : id,
    );
  expect(await pruneInStages(kube, io, ['--older-than', '0'], ids)).toEqual({
    cloud: sorted(...leaked),
    kubernetes: sorted(...stopped.parts, root, ...gone.parts, group, listeners[0], pool),
    data: sorted(volume, share),
  });
  expect((await show(member, 'loadBalancer', shared.id)).tags).toEqual([tagOf('second')]);

  // Only Kubernetes knows of a machine whose server is yet to be made.
  const waiting = await partsOf(pending);
  const { report, entry } = await command(['prune', '--older-than', '0', '--kubeconfig', kube.kubeconfig, '--yes'], io);
  expect([report.outcome, ...waiting.map((one) => entry(one).reason)]).toEqual([
    'nothing-found',
    ...waiting.map(() => `Machine openshift-machine-api/${pending} refers to it`),
  ]);
}

export async function onAzure(kube: Kube) {
  const cloud = new AzureCloud();
  const cluster = addCluster(cloud, { id: ID, workers: 1, volumes: 0, createdAt: Date.now() - 3 * DAY });
  const { group, subnets, masters, workers } = cluster;
  const leaked = addLeakedParts(cluster, `${ID}-worker-centralus1-b7x2k`);
  const stopped = ['Detach', 'Delete'].map((deleteOption: 'Detach' | 'Delete', index) =>
    group.machine(`${ID}-worker-centralus2-d4c8${index}`, { tags: owned(ID), subnet: subnets[1], deleteOption }),
  );
  for (const { id } of stopped) cloud.get(id).stopped = true;
  group.disk(`${ID}-worker-centralus1-b7x2k_etcd`, owned(ID));

  const loadBalancer = `${group.id}/providers/Microsoft.Network/loadBalancers/${ID}`;
  const addressFor = (uid: string, services: string, ipAddress: string) =>
    group.add(
      `Network/publicIPAddresses/${ID}-${`a${uid.replaceAll('-', '')}`.slice(0, 32)}`,
      forService(ID, services),
      { ipAddress },
    );
  const [live] = await kube.put([
    service('web/live'),
    service('web/sharer'),
    service('openshift-ingress/router-default'),
  ]);
  const fronts = [
    [live.metadata.uid, 'web/live'],
    [randomUUID(), 'web/first, web/sharer'],
    [randomUUID(), 'web/gone'],
  ].map(([uid, services], index) => {
    const address = addressFor(uid, services, `198.51.100.${index}`);
    return { address, name: addFrontend(cloud, loadBalancer, uid, { publicIPAddress: ref(address) }) };
  });
  const internal = addFrontend(cloud, `${loadBalancer}-internal`, randomUUID(), {
    subnet: ref(subnets[1]),
    privateIPAddress: '10.0.128.9',
  });
  const unbound = addressFor(randomUUID(), 'web/long-gone', '198.51.100.9');

  const [disk, released, inTree, backedUp] = ['lost', 'released', 'in-tree', 'backed-up'].map((name) =>
    group.disk(`pvc-${name}`, CSI_DISK),
  );
  group.add(
    'Compute/snapshots/nightly',
    { 'velero.io-backup': 'nightly' },
    { creationData: { sourceResourceId: backedUp.toUpperCase() } },
  );
  await kube.put([
    ...openshift(
      ID,
      [...masters, ...workers].map(({ id }) => [id.split('/').at(-1), `azure://${id.toLowerCase()}`] as const),
    ),
    persistentVolume('one', csi('disk.csi.azure.com', released.toUpperCase())),
    persistentVolume('two', { azureDisk: { kind: 'Managed', diskName: 'x', diskURI: inTree } }),
  ]);

  const ids = () =>
    [...cloud.snapshot()].flatMap(([id, { properties }]) => [
      id,
      ...['frontendIPConfigurations', 'loadBalancingRules', 'probes'].flatMap((list) =>
        ((properties?.[list] ?? []) as any[]).flatMap(({ name }) => (name ? `${list} ${name}`.toLowerCase() : [])),
      ),
    ]);
  const shareOf = (name: string) => [
    `frontendIPConfigurations ${name}`,
    `loadBalancingRules ${name}-TCP-443`,
    `probes ${name}-TCP-443`,
  ];
  const io = { env: ENV, providers: [azureAt(new Front(cloud))] };
  expect(await pruneInStages(kube, io, ['--provider', 'azure', ...FLAGS], ids)).toEqual({
    cloud: sorted(leaked.nic, leaked.disk),
    kubernetes: sorted(
      ...stopped.flatMap(Object.values),
      fronts[2].address,
      ...shareOf(fronts[2].name),
      ...shareOf(internal),
      unbound,
    ),
    data: sorted(disk),
  });
}

export async function onVsphere(kube: Kube) {
  const simulator = new SimulatedVCenter();
  const { state } = simulator;
  const createdAt = new Date(Date.now() - 3 * DAY).toISOString();
  const { vms, folder, tag } = await seedCluster(state, ID, { volumes: 0, createdAt });
  const [stopped, cloning, carrier] = ['b7x2k', 'c5v9m', 'd4c8z'].map((suffix) =>
    state.vm(`${ID}-worker-0-${suffix}`, { folder, power: 'poweredOff', createdAt }),
  );
  state.attachTag(tag, stopped);
  state.attachTag(tag, state.vm(`${ID}-worker-0-running`, { folder, createdAt }));
  const [lost, released, migrated, attached, backedUp] = ['lost', 'released', 'migrated', 'attached', 'backed-up'].map(
    (name) => state.volume(`pvc-${name}`, { clusters: [ID], createdAt }),
  );
  state.volume('pvc-new', { clusters: [ID] });
  state.attachVolume(carrier, attached);
  state.volumeSnapshot('nightly', backedUp);
  await kube.put([
    ...openshift(
      ID,
      vms.map((vm) => [`renamed-${vm}`, `vsphere://${buildBiosUuid(vm).toUpperCase()}`] as const),
    ),
    machine(state.entity(cloning).name),
    persistentVolume('one', csi('csi.vsphere.vmware.com', released)),
    persistentVolume('two', { vsphereVolume: { volumePath: '[LocalDS_0] kubevols/two.vmdk' } }),
    volumeMigration('[LocalDS_0] kubevols/two.vmdk', migrated),
  ]);

  const ids = () =>
    [...state.snapshot()].flatMap(([id, { kind }]) => (['tagging', 'attachment', 'file'].includes(kind) ? [] : id));
  const io = { env: govcEnv('https://vc.test'), providers: [inProcess(vsphere, new Front(simulator))] };
  expect(await pruneInStages(kube, io, [], ids)).toEqual({ cloud: [], kubernetes: [stopped], data: [lost] });
}
