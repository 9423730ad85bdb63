// openshift-install, with Terraform or, in newer releases, a Cluster API that runs only during the install.
import { type Claim, copyWith } from 'cloudreap/plugin';
import type { BaseRecord, Port, Volume } from '../client/records.ts';
import { listMachineNames } from './cluster-api.ts';
import type { Disk, Producer, RequiredTag } from './producer.ts';
import { hasTagKey, matchDescription, matchMetadata, matchName } from './shared/patterns.ts';

export const CLUSTER_KEY = 'openshiftClusterID';
/** The installer's own teardown finds resources by this tag, so OpenShift's producers set it on every kind they can. */
export const CLUSTER_TAG: RequiredTag = {
  type: 'tag',
  key: CLUSTER_KEY,
  kinds: ['network', 'subnet', 'subnet-pool', 'router', 'port', 'trunk', 'floating-ip', 'security-group', 'server'],
};

const DESCRIPTION = 'Created By OpenShift Installer';
/** The namespace of its Cluster API objects, which comes before the id in Cluster API's tags and descriptions. */
const NAMESPACE = 'openshift-cluster-api-guests';
const MACHINE_PORT = /^(bootstrap-port|master-\d+|(master|worker)-port-\d+)$/;
const VIP_PORT = /^(api|ingress)-port$/;
const ROOT_VOLUME = /^(master-\d+|bootstrap)$/;

export const installer: Producer = {
  name: 'installer',
  source: 'https://github.com/openshift/installer/tree/main/pkg/infrastructure/openstack',
  sign: new RegExp(`^${DESCRIPTION}$|${NAMESPACE}-|-bootstrap-fip$`),
  mayHaveMade: (record) => hasTagKey(record, CLUSTER_KEY),
  tag: new RegExp(`^(?:${CLUSTER_KEY}=|${NAMESPACE}-)(.+)$`, 's'),
  readDescription: (description, kind) =>
    kind === 'floating-ip' && description.endsWith('-bootstrap-fip')
      ? matchDescription(description, /^(\S+)-bootstrap-fip$/)
      : [],
  hasAllocated: ({ description }) => description?.endsWith('-bootstrap-fip') ?? false,
  claims: {
    server: (server) => matchMetadata(server, CLUSTER_KEY),
    network: (network) => matchDescribedName(network, /^(openshift|network)$/),
    subnet: (subnet) => matchDescribedName(subnet, /^nodes$/),
    router: (router) => matchDescribedName(router, /^external-router$/),
    port: (port) => [...matchDescribedName(port, MACHINE_PORT), ...matchDescribedName(port, VIP_PORT)],
    trunk: (trunk) => matchDescribedName(trunk, /^(master|worker)-trunk-\d+$/),
    'security-group': (group) => matchDescribedName(group, /^(master|worker|bootstrap)$/),
    volume: (volume) => matchDescribedName(volume, ROOT_VOLUME),
    container: (container) => matchName(container, /^ignition$/),
    // An image has no name pattern. The installer tags it as it creates it, so an untagged `<id>-rhcos` is the user's.
  },
  requiredTag: CLUSTER_TAG,
  borrowingTagSuffixes: { network: '-primaryClusterNetwork', port: '-dual-stack-vips-port' },
  machines: {
    name: /^(bootstrap|master-(\w{5}-)?\d+|worker-.+)$/,
    controlPlaneName: /-(master|bootstrap)(-|$)/,
    serverGroupName: /^(?:master|worker)(?:-(?<zone>.+))?$/,
    trunkName: /-(master|worker)-trunk-\d+$/,
    listMachinesOfPort,
    readDisk,
  },
};

/** A user might choose the same names as the installer, so a name counts only with the installer's description. */
function matchDescribedName(record: BaseRecord, rest: RegExp): Claim[] {
  if (record.description !== DESCRIPTION) return [];
  const evidence = `name ${record.name} with the installer's description`;
  return matchName(record, rest).map((claim) => copyWith(claim, { evidence, onlyIfKnown: false }));
}

/** `<id>-master-port-0` is the port of `<id>-master-0`. A VIP port belongs to no machine, and is never bound. */
function listMachinesOfPort(port: Port): string[] {
  if (!matchDescribedName(port, MACHINE_PORT).length) return [];
  return [(port.name ?? '').replace(/-port(?=-\d+$)/, ''), ...listMachineNames(port)];
}

function readDisk(volume: Volume): Disk | undefined {
  if (volume.description !== DESCRIPTION) return undefined;
  const isRoot = matchDescribedName(volume, ROOT_VOLUME).length > 0;
  return { isRoot, isRenamed: !isRoot };
}
