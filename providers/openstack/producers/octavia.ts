// Octavia, which makes ports and security groups for a load balancer. It is part of the cloud and knows no cluster, so
// this only names it in reports. scan/cloud-made.ts finds the load balancer that such a port is deleted with.
import type { Producer } from './producer.ts';

export const octavia: Producer = {
  name: 'octavia',
  source: 'https://opendev.org/openstack/octavia',
  sign: /^(octavia|ovn)-lb-/,
};
