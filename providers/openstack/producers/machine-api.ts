// OpenShift's Machine API. It makes machines with the code of Cluster API's provider, so their ports and disks have the
// names and descriptions in cluster-api.ts. It writes tags only when it creates a resource, so ours are safe.
import type { Port } from '../client/records.ts';
import { isPortRenamed, listMachineNames, readDisk } from './cluster-api.ts';
import { CLUSTER_TAG } from './installer.ts';
import type { Producer } from './producer.ts';
import { listTexts } from './shared/patterns.ts';

/** Its namespace, which comes before the id in its tag and in Cluster API's description. */
const PREFIX = 'openshift-machine-api-';

export const machineApi: Producer = {
  name: 'machine-api',
  source: 'https://github.com/openshift/machine-api-provider-openstack/tree/6b30092/pkg/machine',
  sign: new RegExp(PREFIX),
  tag: new RegExp(`^${PREFIX}(.+)$`, 's'),
  // The Machine API does not tag its floating IPs.
  requiredTag: { ...CLUSTER_TAG, kinds: CLUSTER_TAG.kinds.filter((kind) => kind !== 'floating-ip') },
  machines: {
    listMachinesOfPort: (port) => (hasPrefix(port) ? listMachineNames(port) : []),
    isPortRenamed,
    readDisk,
  },
};

/** A user can replace a port's description, and a failed call can leave it untagged, so either one is enough. */
function hasPrefix(port: Port): boolean {
  return listTexts(port).some((text) => text.includes(PREFIX));
}
