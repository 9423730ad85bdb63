// An object's name protects a resource only until the object records another id.
import { randomUUID } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { addFrontend } from '../../simulators/azure/cluster.ts';
import { CSI_DISK, forService, ref } from '../../simulators/azure/parts.ts';
import * as k8s from '../../simulators/kubernetes/objects.ts';
import { CINDER_CLUSTER } from '../../simulators/openstack/producers.ts';
import {
  daysAgo,
  expectExit,
  ID,
  runningCluster,
  runningOnAzure,
  runningOnVsphere,
  runningUpstream,
} from './support.ts';

const CINDER = 'cinder.csi.openstack.org';
const LOAD_BALANCER_ID = 'loadbalancer.openstack.org/load-balancer-id';

function provisioned(uid: string, source: object) {
  const claimRef = { namespace: 'db', name: 'data', uid };
  return [k8s.boundClaim('db/data', uid), k8s.persistentVolume(`pvc-${uid}`, { ...source, claimRef }, 'Bound')];
}

describe('a claim on OpenStack', () => {
  async function withVolumes() {
    const site = await runningCluster();
    const addVolume = (uid: string) => {
      const volume = site.leakVolume(`pvc-${uid}`);
      Object.assign(volume.metadata, {
        'csi.storage.k8s.io/pv/name': volume.name,
        'csi.storage.k8s.io/pvc/namespace': 'db',
        'csi.storage.k8s.io/pvc/name': 'data',
      });
      return volume;
    };
    const uid = randomUUID();
    return { site, uid, current: addVolume(uid), twin: addVolume(uid), former: addVolume(randomUUID()) };
  }

  it('protects every volume of its name while it is pending, and only its own once it is bound', async () => {
    const { site, uid, current, twin, former } = await withVolumes();
    site.kube.put([k8s.claim('db/data')]);
    for (const volume of [current, twin, former]) await site.expectFate(volume, 'Claim db/data refers', '--data');
    site.kube.put(provisioned(uid, k8s.csi(CINDER, current.id)));
    await site.expectFate(current, `PersistentVolume pvc-${uid} refers`, '--data');
    for (const volume of [twin, former]) await site.expectFate(volume, 'goes', '--data');
  });

  it('protects by name while its PersistentVolume is missing, or has a handle that is no id', async () => {
    const { site, uid, current, former } = await withVolumes();
    site.kube.put([k8s.boundClaim('db/data', uid)]);
    await site.expectFate(current, 'Claim db/data refers', '--data');
    site.kube.put([
      k8s.boundClaim('db/data', randomUUID(), 'static'),
      k8s.persistentVolume('static', k8s.csi('x', 'any text')),
    ]);
    await site.expectFate(former, 'Claim db/data refers', '--data');
    site.kube.put([k8s.persistentVolume('static', { cinder: { volumeID: current.id } })]);
    await site.expectFate(former, 'goes', '--data');
  });

  it('only reports a volume of its name if the recorded one does not exist', async () => {
    const { site, uid, twin, former } = await withVolumes();
    site.kube.put(provisioned(uid, k8s.csi(CINDER, randomUUID())));
    await site.expectFate(twin, 'may be a copy that was restored from a backup', '--data');
    await site.expectFate(former, 'goes', '--data');
  });

  it("no longer hides a second snapshot of a VolumeSnapshot's name", async () => {
    const { site, uid, current } = await withVolumes();
    const [recorded, twin] = [1, 2].map(() =>
      site.seed.snapshot(current, { name: `snapshot-${uid}`, metadata: { [CINDER_CLUSTER]: ID } }),
    );
    site.kube.put([{ ...k8s.snapshotContent('its', recorded.id), spec: { volumeSnapshotRef: { uid } } }]);
    await site.expectFate(recorded, 'unlisted', '--data');
    await site.expectFate(twin, 'prune never deletes snapshots or backups', '--data');
  });
});

describe('a Service on OpenStack', () => {
  it('protects its predecessor until it records a load balancer and an address', async () => {
    const site = await runningCluster();
    const former = site.leakService('front');
    const current = site.leakService('front');
    const address = site.cloud.tables.floatingIp.all().find((one) => one.port_id === current.vip_port_id);
    const service = k8s.service('shop/front', {}, address.floating_ip_address);
    // Without the annotation, the controller still looks the load balancer up by name.
    for (const object of [k8s.service('shop/front'), service]) {
      site.kube.put([object]);
      await site.expectFate(former, 'unlisted');
    }
    site.kube.put([k8s.annotated(service, { [LOAD_BALANCER_ID]: current.id })]);
    expectExit(await site.prune(), 0);
    expect([former, current, address].map(site.exists)).toEqual([false, true, true]);
  });

  it('keeps its listener on the load balancer that it records, and not on another', async () => {
    const site = await runningCluster();
    const tag = `kube_service_${ID}_shop_guest`;
    const [former, current] = ['one', 'two'].map((name) => {
      const loadBalancer = site.leakService(name);
      loadBalancer.tags.push(tag);
      site.kube.put([k8s.annotated(k8s.service(`shop/${name}`), { [LOAD_BALANCER_ID]: loadBalancer.id })]);
      return { loadBalancer, listener: site.seed.listener(loadBalancer, { name: `listener_0_${tag}`, tags: [tag] }) };
    });
    site.kube.put([k8s.annotated(k8s.service('shop/guest'), { [LOAD_BALANCER_ID]: current.loadBalancer.id })]);
    const { report } = await site.plan();
    expect(report.resources.map(({ id, state }) => [id, state]).sort()).toEqual(
      [former.listener.id, `${former.loadBalancer.id}:${tag}`].sort().map((id) => [id, 'planned']),
    );
  });

  it("leaves an Ingress's load balancer and group, which the controller always finds by name", async () => {
    const site = await runningCluster();
    const name = `kube_ingress_${ID}_shop_web`;
    site.seed.loadBalancer(site.cluster.subnet, { name });
    site.seed.securityGroup({ name });
    site.kube.put([{ ...k8s.ingress('shop/web'), status: { loadBalancer: { ingress: [{ ip: '203.0.113.7' }] } } }]);
    expect((await site.plan()).report.outcome).toBe('nothing-found');
  });
});

describe('a Machine on OpenStack', () => {
  // https://github.com/kubernetes-sigs/cluster-api-provider-openstack/issues/2181
  it('no longer hides a second server of its name, which is reported while it runs', async () => {
    const { site, own, management, asking, plan, managed } = await runningUpstream();
    const port = own.portOf(own.server.name);
    const twin = site.seed.server({ name: own.server.name, ports: [port] });
    const { report } = await site.run(['audit', ...asking, ...managed]);
    expect(report.orphans.map(({ id }) => id)).toEqual([twin.id]);
    expect((await plan(...managed)).entry(twin).reason).toContain('it is running');

    twin.status = 'SHUTOFF';
    const { report: stopped } = await plan(...managed);
    expect(stopped.resources.map(({ id, state }) => `${id} ${state}`).sort()).toEqual(
      [port, twin].map(({ id }) => `${id} planned`).sort(),
    );
    management.put([k8s.openStackServer(`team1/${twin.name}`)]);
    expect((await plan(...managed)).entry(twin).reason).toBe(
      `OpenStackServer team1/${twin.name} of ${management.kubeconfig} refers to it`,
    );
  });

  it("protects by name if its providerID is not the cloud's, and reports a server that may be its restored copy", async () => {
    const site = await runningCluster();
    const { server } = site.leakServer();
    site.kube.put([k8s.node(server.name, `k3s://${server.name}`)]);
    await site.expectFate(server, `Node ${server.name} refers to it`);
    site.kube.put([k8s.node(server.name, `openstack:///${randomUUID()}`)]);
    await site.expectFate(server, 'may be a copy that was restored from a backup');
  });

  it('no longer hides a duplicate of its port, but keeps a detached root volume', async () => {
    const { site, own, management, plan, managed } = await runningUpstream();
    const { name, id } = own.server;
    const duplicate = own.portOf(name);
    const root = site.seed.volume({ name: `${name}-root`, description: `Root volume for ${name}` });
    const { entry } = await plan(...managed);
    expect([entry(duplicate).state, entry(root).state]).toEqual(['planned', 'stays']);
    const status = { instanceID: id, resources: { ports: [{ id: duplicate.id }] } };
    management.put([{ ...k8s.openStackServer(`team1/${name}`), status }]);
    expect((await plan(...managed)).entry(duplicate).reason).toContain('OpenStackServer');
  });
});

describe('on Azure', () => {
  // https://github.com/kubernetes/kubernetes/issues/43730
  it("a Service that was created again no longer hides its predecessor's address", async () => {
    const { cloud, cluster, kube, asking, run } = await runningOnAzure();
    const addAddress = (uid: string, ipAddress: string) =>
      cluster.group.add(
        `Network/publicIPAddresses/${ID}-a${uid.replaceAll('-', '').slice(0, 31)}`,
        forService(ID, 'web/front'),
        { ipAddress },
      );
    const former = addAddress(randomUUID(), '203.0.113.6');
    // Its first Service has gone, and this one has taken the address over.
    const uid = randomUUID();
    const current = addAddress(uid, '203.0.113.7');
    addFrontend(cloud, `${cluster.group.id}/providers/Microsoft.Network/loadBalancers/${ID}`, uid, {
      publicIPAddress: ref(current),
    });
    const listOrphans = async () => (await run(['audit', ...asking])).report.orphans.map(({ id }) => id.toLowerCase());
    kube.put([k8s.service('openshift-ingress/router-default'), k8s.service('web/front')]);
    expect(await listOrphans()).toEqual([]);
    kube.put([k8s.service('web/front', {}, '203.0.113.7')]);
    expect(await listOrphans()).toEqual([former.toLowerCase()]);
  });

  it("a bound claim no longer hides its predecessor's disk, nor the disk that its own was copied from", async () => {
    const { cluster, kube, asking, run } = await runningOnAzure();
    const uid = randomUUID();
    const [former, original, current] = [
      [randomUUID(), ''],
      [uid, ''],
      [uid, '-zrs'],
    ].map(([claim, suffix]) =>
      cluster.group.disk(`pvc-${claim}${suffix}`, {
        ...CSI_DISK,
        'kubernetes.io-created-for-pv-name': `pvc-${claim}`,
        'kubernetes.io-created-for-pvc-namespace': 'db',
        'kubernetes.io-created-for-pvc-name': 'data',
      }),
    );
    kube.put(provisioned(uid, k8s.csi('disk.csi.azure.com', current, { 'csi.storage.k8s.io/pv/name': `pvc-${uid}` })));
    const { entry } = await run(['prune', '--dry-run', '--data', ...asking]);
    expect([former, original, current].map((id) => entry({ id }).state)).toEqual(['planned', 'planned', 'stays']);
  });
});

describe('on vSphere', () => {
  // https://github.com/kubernetes-sigs/vsphere-csi-driver/issues/2507
  it('a volume that was created twice loses its twin', async () => {
    const { state, kube, asking, run } = await runningOnVsphere();
    const uid = randomUUID();
    const deleted = randomUUID();
    const volumes = [uid, uid, deleted, deleted].map((claim) =>
      state.volume(`pvc-${claim}`, { clusters: [ID], createdAt: daysAgo(3) }),
    );
    kube.put(provisioned(uid, k8s.csi('csi.vsphere.vmware.com', volumes[0])));
    const { entry } = await run(['prune', '--dry-run', '--data', ...asking]);
    expect(volumes.map((id) => entry({ id }).state)).toEqual(['stays', 'planned', 'planned', 'planned']);
  });
});
