// The Ansible playbooks for OpenShift on user-provisioned infrastructure. They put the installer's tag on the network,
// subnets, ports and security groups. They tag no trunk, and older playbooks tag neither the servers nor the router.
import type { Port } from '../client/records.ts';
import { CLUSTER_KEY } from './installer.ts';
import type { Producer } from './producer.ts';

/** The port of `<id>-master-0` is `<id>-master-port-0`, and that of `<id>-bootstrap` is `<id>-bootstrap-port`. */
const PORT_NAME = /^(.+)-(master|worker|bootstrap)-port(-\d+)?$/s;

export const openshiftUpi: Producer = {
  name: 'openshift-upi',
  source: 'https://github.com/openshift/installer/tree/main/upi/openstack',
  // The playbooks delete their trunks by name, so their teardown does not leak an untagged trunk.
  sign: /-(master|worker)-trunk-\d+$/,
  routerName: /^external-router$/,
  machines: { portEvidence: { text: "its name and the cluster's tag appear on", isPortOf } },
};

/** The installer's own ports can have the same names, but those have a description, and their servers are tagged. */
function isPortOf({ name, description, tags }: Port, serverName: string): boolean {
  const [, id, role, index = ''] = PORT_NAME.exec(name ?? '') ?? [];
  if (id === undefined || description) return false;
  return serverName === `${id}-${role}${index}` && (tags?.includes(`${CLUSTER_KEY}=${id}`) ?? false);
}
