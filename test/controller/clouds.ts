// What an infrastructure provider, a cloud controller and a CSI driver make for one cluster, on each cloud.
import { randomUUID } from 'node:crypto';
import { vsphere } from '../../providers/vsphere/entry.ts';
import { AzureCloud, SUBSCRIPTION } from '../../simulators/azure/cloud.ts';
import { addFrontend } from '../../simulators/azure/cluster.ts';
import { CSI_DISK, forService, Group, ownedByCapz, ref } from '../../simulators/azure/parts.ts';
import {
  annotated,
  csi,
  type KubeObject,
  persistentVolume,
  service,
  upstreamNode,
} from '../../simulators/kubernetes/objects.ts';
import { Front } from '../../simulators/shared/server.ts';
import { LOGIN, SimulatedVCenter } from '../../simulators/vsphere/simulator.ts';
import { buildBiosUuid } from '../../simulators/vsphere/state.ts';
import type { ProviderEntry } from '../../src/plugin/index.ts';
import { azureAt, ENV, FLAGS } from '../providers/azure/in-memory.ts';
import type { Backend } from '../providers/openstack/support/backend.ts';
import { ClusterBuilder } from '../providers/openstack/support/cluster-builder.ts';
import { inventory, show } from '../providers/openstack/support/inventory.ts';
import { until } from '../providers/openstack/support/session.ts';
import { inProcess } from '../support/in-process.ts';
import { type Manifest, manifest, secret } from './objects.ts';

/** One cluster in a cloud. */
export interface Estate {
  kind: string;
  spec: Record<string, any>;
  /** The objects that its `identityRef` leads to. The Secret comes last. */
  login: Manifest[];
  /** The objects in its own API server. */
  workload: KubeObject[];
  /** The ids of what a cleanup has to delete. `volume` is among them. */
  leftovers: string[];
  volume: string;
  retained: string;
  /** Does what the infrastructure provider does for the Machines. */
  removeMachines(): Promise<void>;
}

export interface TestCloud {
  provider: ProviderEntry;
  front: Front;
  /** The controller's flags and environment. */
  flags: string[];
  env: Record<string, string>;
  addCluster(namespace: string, name: string, options?: Record<string, any>): Promise<Estate>;
  listIds(): Promise<Set<string>>;
  readKeepTag(volume: string): Promise<string | undefined>;
}

export function provisioned(driver: string, id: string, persistentVolumeReclaimPolicy: string): KubeObject {
  const volume = persistentVolume(`pvc-${randomUUID()}`, { ...csi(driver, id), persistentVolumeReclaimPolicy });
  return annotated(volume, { 'pv.kubernetes.io/provisioned-by': driver });
}

export const CINDER = 'cinder.csi.openstack.org';

export function openStackService(name: string, balancer: any, annotations = {}): KubeObject {
  return annotated(service(`web/${name}`), {
    'loadbalancer.openstack.org/load-balancer-id': balancer.id,
    'loadbalancer.openstack.org/load-balancer-address':
      balancer.floatingIp?.floating_ip_address ?? balancer.vip_address,
    ...annotations,
  });
}

export function onOpenStack(backend: Backend) {
  const { member, authUrl } = backend;
  const make = new ClusterBuilder(member, backend.fixtures);
  const { username, password, project } = member.credentials;
  const domains = { user_domain_name: 'Default', project_domain_name: 'Default' };
  const auth = { auth_url: authUrl, username, password, project_name: project, ...domains };
  const writeClouds = (entry: object = {}) => JSON.stringify({ clouds: { openstack: { auth, ...entry } } });
  return {
    ...backend,
    make,
    auth,
    writeClouds,
    flags: [],
    env: {},
    /** `controllerName` is what the cluster's controllers call it. With a `network`, the cluster borrows that. */
    async addCluster(namespace: string, name: string, { controllerName = name, ...options }: Record<string, any> = {}) {
      const network = options.network ?? (await make.upstreamSite(`${namespace}-${name}`));
      const [{ server, port }, volume, retained] = await Promise.all([
        make.upstreamMachine(name, `${name}-md-0-x2x4z`, network),
        make.persistentVolume(controllerName),
        make.persistentVolume(controllerName),
      ]);
      const balancer = await make.service(controllerName, 'front', network, { members: [port] });
      return {
        kind: 'OpenStackCluster',
        spec: { identityRef: { name: 'cloud-login', cloudName: 'openstack' } },
        // A clouds.yaml is usually shared with the nodes, so it names a file that only they have.
        login: [secret(`${namespace}/cloud-login`, { 'clouds.yaml': writeClouds({ cacert: '/etc/certs/cacert' }) })],
        workload: [
          upstreamNode(server.name, `openstack:///${server.id}`, namespace, name),
          openStackService('front', balancer),
          provisioned(CINDER, volume.id, 'Delete'),
          provisioned(CINDER, retained.id, 'Retain'),
        ],
        leftovers: [volume, ...balancer.parts].map(({ id }) => id),
        volume: volume.id,
        retained: retained.id,
        network,
        server,
        port,
        balancer,
        async removeMachines() {
          await make.discard('server', server);
          await until('the server is deleted', async () => !(await show(member, 'server', server.id)));
          await make.discard('port', port);
        },
      };
    },
    listIds: async () => new Set([...(await inventory(member)).values()].map(({ id }) => id)),
    readKeepTag: async (volume: string) => (await show(member, 'volume', volume)).metadata['cloudreap-keep'],
  };
}

export function onAzure() {
  const cloud = new AzureCloud();
  const front = new Front(cloud);
  return {
    cloud,
    front,
    provider: azureAt(front),
    flags: FLAGS,
    env: { AZURE_AUTHORITY_HOST: ENV.AZURE_AUTHORITY_HOST },
    /** The cluster is in a resource group that the user made, since its provider would delete any other. */
    async addCluster(namespace: string, name: string, { ownsGroup = false } = {}) {
      const tags = ownedByCapz(name);
      const group = new Group(cloud, `${namespace}-rg`, ownsGroup ? tags : undefined);
      const subnet = group.child(group.add(`Network/virtualNetworks/${name}-vnet`, tags), 'subnets/nodes');
      const vm = group.machine(`${name}-md-0-x2x4z`, { tags, subnet });
      const [volume, retained] = [0, 1].map(() => group.disk(`pvc-${randomUUID()}`, CSI_DISK));
      const uid = randomUUID();
      const addressName = `${name}-${`a${uid.replaceAll('-', '')}`.slice(0, 32)}`;
      const address = group.add(`Network/publicIPAddresses/${addressName}`, forService(name, 'web/front'));
      const balancer = group.add(`Network/loadBalancers/${name}`);
      addFrontend(cloud, balancer, uid, { publicIPAddress: ref(address) });
      const frontService = service('web/front');
      const identity = {
        type: 'ServicePrincipal',
        tenantID: ENV.AZURE_TENANT_ID,
        clientID: ENV.AZURE_CLIENT_ID,
        clientSecret: { namespace, name: 'cloud-login' },
        allowedNamespaces: {},
      };
      return {
        kind: 'AzureCluster',
        spec: {
          identityRef: { name: 'identity', kind: 'AzureClusterIdentity' },
          subscriptionID: SUBSCRIPTION,
          resourceGroup: `${namespace}-rg`,
          location: 'centralus',
        },
        login: [
          manifest('AzureClusterIdentity', `${namespace}/identity`, { spec: identity }),
          secret(`${namespace}/cloud-login`, { clientSecret: ENV.AZURE_CLIENT_SECRET }),
        ],
        workload: [
          upstreamNode(`${name}-md-0-x2x4z`, `azure://${vm.id}`, namespace, name),
          { ...frontService, metadata: { ...frontService.metadata, uid } },
          provisioned('disk.csi.azure.com', volume, 'Delete'),
          provisioned('disk.csi.azure.com', retained, 'Retain'),
        ],
        leftovers: [volume, address, balancer],
        volume,
        retained,
        address,
        balancer,
        async removeMachines() {
          for (const part of [vm.id, vm.nic, vm.disk]) cloud.jobs.erase(cloud.get(part));
        },
      };
    },
    async listIds() {
      cloud.jobs.settle();
      return new Set([...cloud.store.all()].map(({ id }) => id));
    },
    readKeepTag: async (volume: string) => cloud.get(volume).body.tags['cloudreap-keep'],
  };
}

export function onVsphere() {
  const vcenter = new SimulatedVCenter();
  const { state } = vcenter;
  const front = new Front(vcenter);
  return {
    state,
    front,
    provider: inProcess(vsphere, front),
    flags: [],
    env: {},
    async addCluster(namespace: string, name: string) {
      const vm = state.vm(`${name}-md-0-${namespace}`, { power: 'poweredOn' });
      // Cluster API's template gives the CSI driver no cluster id, so the driver makes one up.
      const clusters = [randomUUID()];
      const [volume, retained] = [0, 1].map(() => state.volume(`pvc-${randomUUID()}`, { clusters }));
      return {
        kind: 'VSphereCluster',
        spec: { server: 'vcenter.invalid', identityRef: { kind: 'Secret', name: 'cloud-login' } },
        login: [secret(`${namespace}/cloud-login`, { username: LOGIN.username, password: LOGIN.password })],
        workload: [
          upstreamNode(`${name}-md-0`, `vsphere://${buildBiosUuid(vm)}`, namespace, name),
          provisioned('csi.vsphere.vmware.com', volume, 'Delete'),
          provisioned('csi.vsphere.vmware.com', retained, 'Retain'),
        ],
        leftovers: [volume, `[LocalDS_0] fcd/${volume}.vmdk`],
        volume,
        retained,
        clusters,
        removeMachines: async () => state.destroy(vm),
      };
    },
    async listIds() {
      vcenter.advance();
      return new Set(state.snapshot().keys());
    },
    readKeepTag: async (volume: string) => state.volumes.get(volume).labels?.['cloudreap-keep'],
  };
}
