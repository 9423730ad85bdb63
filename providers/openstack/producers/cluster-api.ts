// Cluster API Provider OpenStack (CAPO), which HyperShift and Magnum also run. A cluster's id is `<namespace>-<name>`.
// CAPO records the cluster on a machine's ports, but not on its server or disks. Until a boot succeeds, only their
// names connect them.
import { type Claim, copyWith, type NameKind, type TagHazard } from 'cloudreap/plugin';
import type { BaseRecord, Port, Scope, Volume } from '../client/records.ts';
import type { Disk, PortContext, PortReading, Producer } from './producer.ts';
import { hasTagKey, listPrefixes, matchDescription } from './shared/patterns.ts';

const DESCRIPTION = /^Created by cluster-api-provider-openstack cluster (\S+)$/;
/** OpenShift runs this code under its own namespaces, and what follows them is an infra id. */
const OPENSHIFT_NAME = /^openshift-(?:machine-api|cluster-api-guests)-./;
const INSTALLER_PORT = /-(bootstrap|master-\d+)-\d+$/;
const NETWORK_NAME = /^k8s-clusterapi-cluster-(.+)$/;
const LOAD_BALANCER_NAME = /^k8s-clusterapi-cluster-(.+)-kubeapi$/;
const GROUP_NAME = /^k8s-cluster-(.+)-secgroup-(?:controlplane|worker|bastion)$/;
const ADDRESS_POOL_TAG = 'cluster-api-provider-openstack-fip-pool-';
const DISK_DESCRIPTION = /^(Root volume|Additional block device) for (\S+)$/;
/** The ending that Kubernetes generates for a Machine's name. */
const GENERATED_ENDING = /-[bcdfghjklmnpqrstvwxz2456789]{5}$/;
/** A tool that names Machines itself may use any five characters, so an ending with a digit in it also counts. */
const RANDOM_ENDING = /-(?=[a-z]*\d)[a-z\d]{5}$/;
const KUBERNETES_NAME = /^[a-z0-9.-]+$/;

/**
 * CAPO compares the tags of security groups, ports and trunks with its spec on every reconcile. It writes the tags of
 * other kinds only once.
 */
const GROUP_HAZARD: TagHazard = {
  reason: 'Cluster API removes other tags from its security groups, or stops reconciling a cluster without spec.tags',
  remedy: 'add the tag to spec.tags of the OpenStackCluster, so that Cluster API writes the tag itself',
};
const PORT_HAZARD: TagHazard = {
  reason: 'Cluster API replaces the tags of its ports and trunks with those in its spec',
};

export const clusterApi: Producer = {
  name: 'cluster-api',
  source: 'https://github.com/kubernetes-sigs/cluster-api-provider-openstack/tree/e52de58/pkg/cloud/services',
  sign: /cluster-api-provider-openstack|^k8s-cluster(api)?-/,
  readDescription,
  claims: {
    network: (network) => matchWholeName(network, NETWORK_NAME, { unique: true }),
    subnet: (subnet) => matchWholeName(subnet, NETWORK_NAME),
    router: (router) => matchWholeName(router, NETWORK_NAME),
    'security-group': (group) => matchWholeName(group, GROUP_NAME),
    'load-balancer': (loadBalancer) => matchWholeName(loadBalancer, LOAD_BALANCER_NAME, { unique: true }),
  },
  tagHazard: {
    'security-group': ({ name }) => (GROUP_NAME.test(name ?? '') ? GROUP_HAZARD : undefined),
    port: (port) => (isReconciled(port) ? PORT_HAZARD : undefined),
    trunk: (trunk) => (isReconciled(trunk) ? PORT_HAZARD : undefined),
  },
  isSpare: { 'floating-ip': ({ tags }) => tags?.some((tag) => tag.startsWith(ADDRESS_POOL_TAG)) ?? false },
  hasAllocated: (address) => readCluster(address) !== undefined,
  machines: {
    controlPlaneName: /-control-plane(-|$)/,
    listMachinesOfPort: (port) => (readCluster(port) === undefined ? [] : listMachineNames(port)),
    isPortRenamed,
    // CAPO records a port's id before the server exists, and the machine fails permanently if that port is deleted.
    isRecordedByManager: isReconciled,
    portEvidence: { text: 'its name and the Cluster API description appear on', isPortOf, readPortName },
    readDisk,
    nameRootVolume,
  },
};

function readCluster({ description }: BaseRecord): string | undefined {
  return DESCRIPTION.exec(description ?? '')?.[1];
}

/**
 * Whether a management cluster goes on reconciling this port or trunk. OpenShift's Machine API only shares the code that
 * makes it, and the installer's own Cluster API stops when the install ends.
 */
function isReconciled(record: BaseRecord): boolean {
  const cluster = readCluster(record);
  if (cluster === undefined || [cluster, ...(record.tags ?? [])].some((text) => OPENSHIFT_NAME.test(text)))
    return false;
  return !(hasTagKey(record, 'openshiftClusterID') && INSTALLER_PORT.test(record.name ?? ''));
}

/** On a machine's ports and trunks, every release except 0.10 omits the namespace. */
function readDescription(description: string, kind: Scope): Claim[] {
  const usual: NameKind = kind === 'port' || kind === 'trunk' ? 'local' : 'namespaced';
  const claims = matchDescription(description, DESCRIPTION, usual);
  return claims.map((claim) => (OPENSHIFT_NAME.test(claim.cluster) ? copyWith(claim, { nameKind: 'id' }) : claim));
}

function matchWholeName({ name }: BaseRecord, pattern: RegExp, { unique = false } = {}): Claim[] {
  const cluster = pattern.exec(name ?? '')?.[1];
  if (cluster === undefined) return [];
  return [{ cluster, strength: 'name', evidence: `name ${name}`, nameKind: 'namespaced', unique }];
}

/** A port is `<machine>-<index>` or `<machine>-<nameSuffix>`. A suffix can hold dashes, and old releases added none. */
export function listMachineNames({ name }: Port): string[] {
  return name ? [name, ...listPrefixes(name)] : [];
}

/** Release 0.10 prefixed the name of the bastion's port with the namespace, but not the name of the bastion itself. */
function isBastionPort(port: Port): boolean {
  return port.name?.replace(/-\d+$/, '') === `${readCluster(port)}-bastion`;
}

function isPortOf(port: Port, serverName: string): boolean {
  const cluster = readCluster(port);
  if (cluster === undefined) return false;
  if (`${port.name}-`.startsWith(`${serverName}-`)) return true;
  return isBastionPort(port) && `${cluster}-bastion`.endsWith(`-${serverName}`);
}

function readPortName(port: Port): PortReading[] {
  if (readCluster(port) === undefined) return [];
  const name = port.name ?? '';
  return listPrefixes(name)
    .reverse()
    .flatMap((machine) => {
      const certainty = weighSuffix(machine, name.slice(machine.length));
      return machine && certainty ? { machine, certainty } : [];
    });
}

/**
 * Estimates whether `suffix` is the port's own suffix, and not the end of a longer machine name. For example,
 * `shop-md-0-x2x4z-primary` is the port of `shop-md-0-x2x4z`, and must not claim somebody's server `shop` or
 * `shop-md-0`. Other machines' ports cannot settle this, because an interrupted teardown may have deleted them.
 */
function weighSuffix(machine: string, suffix: string): PortReading['certainty'] | undefined {
  if (/^-\d+$/.test(suffix)) return 'certain';
  const words = suffix.split(/(?=-)/);
  // Old releases named a port after its machine alone.
  if (words.length === 1) return GENERATED_ENDING.test(suffix) ? 'doubtful' : 'likely';
  if (endsRandomly(machine)) return words.some(endsRandomly) ? 'doubtful' : 'likely';
  return words.some(endsRandomly) ? undefined : 'doubtful';
}

function endsRandomly(name: string): boolean {
  return GENERATED_ENDING.test(name) || RANDOM_ENDING.test(name);
}

/** A `nameSuffix` can be any text, so it counts only if a running server's port has it too. */
export function isPortRenamed(port: Port, { server, clusters, suffixesInUse }: PortContext): boolean {
  if (isBastionPort(port)) return false;
  return !listMachineNames(port).some((machine) => {
    const suffix = (port.name ?? '').slice(machine.length);
    const isUsual = suffix ? /^-\d+$/.test(suffix) || suffixesInUse.has(suffix) : GENERATED_ENDING.test(machine);
    return isUsual && isMachineName(machine, clusters) && (!server || server.name === machine);
  });
}

/** A machine's name nearly always starts with its cluster's. One that does not must at least look generated. */
function isMachineName(machine: string, clusters: readonly string[]): boolean {
  if (!KUBERNETES_NAME.test(machine)) return false;
  const cluster = clusters.find((name) => machine.includes(`${name}-`));
  return cluster === undefined ? GENERATED_ENDING.test(machine) : machine.startsWith(`${cluster}-`);
}

function nameRootVolume(machine: string): string {
  return `${machine}-root`;
}

/** The description names the machine, whatever the volume is called now. */
export function readDisk({ name, description }: Volume): Disk | undefined {
  const [, type, machine] = DISK_DESCRIPTION.exec(description ?? '') ?? [];
  if (machine === undefined) return undefined;
  if (type === 'Root volume') return { machine, isRoot: true, isRenamed: name !== nameRootVolume(machine) };
  return name?.startsWith(`${machine}-`) ? { machine, isRoot: false, isRenamed: false } : undefined;
}
