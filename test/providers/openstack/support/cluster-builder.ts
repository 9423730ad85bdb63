// Creates what the installer and a cluster's controllers create, with their tags and descriptions.
import { randomUUID } from 'node:crypto';
import {
  capoDescription,
  CINDER_CLUSTER,
  clusterTag,
  INSTALLER,
  machineApiTags,
  MANILA_CLUSTER,
} from '../../../../simulators/openstack/producers.ts';
import { type Fields, listenersFor } from './builder.ts';
import type { Item } from './inventory.ts';
import { OptionalServiceBuilder } from './optional-service-builder.ts';
import { times } from './session.ts';

export const installerFields = (id: string) => ({ tags: [clusterTag(id)], description: INSTALLER });

export class ClusterBuilder extends OptionalServiceBuilder {
  /** Creates a network that is routed to the public one. `.parts` lists everything that a server on it depends on. */
  async routedNetwork(name: string, fields: Fields = {}, routerName = `${name}-router`) {
    const network = await this.network(name, fields);
    network.router = await this.router(routerName, {
      tags: fields.tags,
      description: fields.description ?? fields.subnet?.description,
    });
    network.parts = [network, network.subnet, network.router, await this.routerInterface(network.router, network)];
    return network;
  }

  clusterNetwork(id: string) {
    const networkTags = [clusterTag(id), `${id}-primaryClusterNetwork`];
    return this.routedNetwork(`${id}-openshift`, { ...installerFields(id), networkTags }, `${id}-external-router`);
  }

  /** What upstream Cluster API makes for `<namespace>-<name>`. */
  upstreamNetwork(cluster: string, tags?: string[]) {
    const name = `k8s-clusterapi-cluster-${cluster}`;
    return this.routedNetwork(name, { tags, subnet: { name, description: capoDescription(cluster) } }, name);
  }

  upstreamGroup(cluster: string, tags?: string[]) {
    return this.securityGroup(`k8s-cluster-${cluster}-secgroup-worker`, {
      description: 'Cluster API managed group',
      tags,
    });
  }

  /** All that is there before the first machine. `.groups` holds the security group. */
  async upstreamSite(cluster: string, tags?: string[]) {
    const network = await this.upstreamNetwork(cluster, tags);
    network.groups = [await this.upstreamGroup(cluster, tags)];
    return network;
  }

  /** `describedAs` is `<namespace>-<name>` up to Cluster API for OpenStack 0.10, and the bare name from 0.11 on. */
  upstreamPort(describedAs: string, name: string, network: Item, fields?: Fields) {
    return this.port(name, network, { groups: network.groups, description: capoDescription(describedAs), ...fields });
  }

  /** Creates a server whose cluster is recorded only in its port's description. */
  async upstreamMachine(describedAs: string, name: string, network: Item, options: Fields = {}) {
    const { groups = network.groups, trunk, otherPorts = [], ...fields } = options;
    const { tags } = fields;
    const port = await this.upstreamPort(describedAs, `${name}-0`, network, { groups, tags });
    if (trunk) await this.trunk(port.name, port, { description: port.description, tags });
    return { port, server: await this.server(name, [port, ...otherPorts], fields) };
  }

  /** With its address, and `members` behind it. */
  async apiBalancer(cluster: string, network: Item, members: Item[] = [], fields?: Fields) {
    const description = capoDescription(cluster);
    const balancer = await this.loadBalancer(`k8s-clusterapi-cluster-${cluster}-kubeapi`, network, {
      description,
      listeners: listenersFor(members),
      ...fields,
    });
    await this.floatingIp(balancer.vipPort, { description });
    return balancer;
  }

  /** A whole cluster of Cluster API for OpenStack 0.11. Its machines' names do not tell it from a namesake. */
  async upstreamCluster(namespace: string, name: string) {
    const id = `${namespace}-${name}`;
    const network = await this.upstreamSite(id);
    const machines = await Promise.all(
      [`${name}-control-plane-x2x4z`, `${name}-md-0-b2c4d`].map(async (machine) =>
        this.upstreamMachine(name, machine, network, { rootVolume: await this.rootVolume(machine) }),
      ),
    );
    await this.floatingIp(machines[1].port, { description: capoDescription(id) });
    return { network, machines, balancer: await this.apiBalancer(id, network, [machines[0].port]) };
  }

  /** Creates a server with its port, and a trunk if asked. The `ownership` fields are set on the port and the trunk. */
  async machine(id: string, name: string, network: Item, options: Fields = {}) {
    const {
      groups,
      ownership = installerFields(id),
      trunk: hasTrunk,
      subports,
      tags = [clusterTag(id)],
      metadata,
      ...fields
    } = options;
    const port = await this.port(`${name}-0`, network, { groups, ...ownership });
    const trunk = hasTrunk ? await this.trunk(`${name}-0`, port, { ...ownership, subports }) : undefined;
    const server = await this.server(name, [port], {
      tags,
      metadata: { openshiftClusterID: id, ...metadata },
      ...fields,
    });
    return { port, trunk, server, parts: [port, server, ...(trunk ? [trunk] : [])] };
  }

  /** What the installer and the machine API create. Given a `network`, the cluster borrows it. */
  async cluster(id: string, options: Fields = {}) {
    const {
      masters: masterCount = 1,
      workers: workerCount = 1,
      workerTags,
      workerGroups = [],
      trunk = false,
      subportsFor,
    } = options;
    const ownership = installerFields(id);
    const network: Item = options.network ?? (await this.clusterNetwork(id));
    const masterGroup = await this.securityGroup(`${id}-master`, ownership);
    const workerGroup = await this.securityGroup(`${id}-worker`, ownership);
    await this.allow(masterGroup, workerGroup);
    await this.allow(workerGroup, masterGroup);
    const apiPort = await this.port(`${id}-api-port`, network, { groups: [masterGroup], ...ownership });
    const ingressPort = await this.port(`${id}-ingress-port`, network, { groups: [workerGroup], ...ownership });
    const image = await this.image(`${id}-rhcos`, { tags: ownership.tags });
    const serverGroups = [await this.serverGroup(`${id}-master`), await this.serverGroup(`${id}-worker`)];
    const tags = [clusterTag(id), ...machineApiTags(id)];
    const workerOwnership = { tags: workerTags ?? tags, description: capoDescription(`openshift-machine-api-${id}`) };
    const master = (index: number) =>
      this.machine(id, `${id}-master-${index}`, network, { groups: [masterGroup], group: serverGroups[0], trunk });
    const worker = async (index: number) =>
      this.machine(id, `${id}-worker-0-w${String(index).padStart(4, 'x')}`, network, {
        groups: [workerGroup, ...workerGroups],
        ownership: workerOwnership,
        group: serverGroups[1],
        trunk,
        tags,
        subports: await subportsFor?.(workerGroup),
      });
    const [masters, workers] = await Promise.all([times(masterCount, master, 3), times(workerCount, worker, 3)]);
    const machines = [...masters, ...workers].flatMap((machine) => machine.parts);
    const parts = [...machines, masterGroup, workerGroup, apiPort, ingressPort, image, ...serverGroups];
    return { network, masterGroup, workerGroup, apiPort, ingressPort, image, serverGroups, masters, workers, parts };
  }

  /** The cloud controller's load balancer for a Service. `described` is the cluster name in its descriptions. */
  async service(
    cluster: string,
    service: string,
    network: Item,
    { address = true, described = cluster, tags = [], members, ...fields }: Fields = {},
  ) {
    const name = `kube_service_${cluster}_web_${service}`;
    const description = `Kubernetes external service web/${service} from cluster ${described}`;
    const balancer = await this.loadBalancer(name, network, {
      description,
      tags: [name, ...tags],
      ...(members && { listeners: listenersFor(members) }),
      ...fields,
    });
    if (address)
      balancer.floatingIp = await this.floatingIp(balancer.vipPort, { description: `Floating IP for ${description}` });
    balancer.parts = [
      balancer,
      balancer.vipPort,
      ...balancer.listeners,
      ...balancer.pools,
      ...(address ? [balancer.floatingIp] : []),
    ];
    return balancer;
  }

  /** The ingress controller's copy of the Kubernetes Secret `tls`. */
  ingressSecret(cluster: string, ingress: string, tls = 'shop-tls') {
    return this.secret(`kube_ingress_${cluster}_web_${ingress}_${tls}`);
  }

  /** The ingress controller's load balancer, which serves these secrets. */
  async ingress(cluster: string, ingress: string, network: Item, secrets: Item[]) {
    const name = `kube_ingress_${cluster}_web_${ingress}`;
    const description = `Kubernetes ingress ${ingress} in namespace web from cluster ${cluster}`;
    const balancer = await this.loadBalancer(name, network, { description, listeners: [] });
    if (secrets.length) await this.tlsListener(name, balancer, secrets);
    return balancer;
  }

  serviceSecurityGroup(cluster: string, service: string) {
    const description = `Security Group for web/${service} Service LoadBalancer in cluster ${cluster}`;
    return this.securityGroup(`lb-sg-${randomUUID()}-web-${service}`, { description });
  }

  persistentVolume(cluster: string, { metadata, ...fields }: Fields = {}) {
    return this.volume(`pvc-${randomUUID()}`, { ...csiFields(cluster, metadata), ...fields });
  }

  persistentShare(cluster: string, metadata?: Fields) {
    const description = 'provisioned-by=manila.csi.openstack.org';
    return this.share(`pvc-${randomUUID()}`, { description, metadata: { [MANILA_CLUSTER]: cluster, ...metadata } });
  }

  csiShareSnapshot(share: Item) {
    return this.shareSnapshot(`snapshot-${randomUUID()}`, share, {
      description: 'snapshotted-by=manila.csi.openstack.org',
    });
  }

  registry(id: string, objects?: string[], metadata?: Fields) {
    const name = `${id}-image-registry-`.toLowerCase().padEnd(62, 'vqhxkdtw');
    return this.container(name, { Openshiftclusterid: id, Name: name, ...metadata }, objects);
  }

  /** The volume that the machine API or Cluster API makes before it boots `server`. */
  rootVolume(server: string, fields?: Fields) {
    return this.volume(`${server}-root`, { description: `Root volume for ${server}`, bootable: true, ...fields });
  }
}

/** Without `cluster`, these are the fields that snapshots had before 2021. */
export function csiFields(cluster?: string, metadata?: Fields) {
  const mark = cluster === undefined ? {} : { [CINDER_CLUSTER]: cluster };
  return { description: 'Created by OpenStack Cinder CSI driver', metadata: { ...mark, ...metadata } };
}
