// OpenShift's cloud network config controller, which reserves each egress IP of a node with an unbound, untagged port.
import type { Producer } from './producer.ts';

export const egressIp: Producer = {
  name: 'egress-ip',
  source: 'https://github.com/openshift/cloud-network-config-controller/blob/main/pkg/cloudprovider/openstack.go',
  sign: /^egressip-/,
  ports: { readReservingServer: ({ device_id: device }) => /^OpenShiftEgressIP_(.+)$/.exec(device ?? '')?.[1] },
};
