// Recognises the Neutron ports that Octavia creates for a load balancer.
import type { Port } from '../client/records.ts';

/** The port from which the OVN provider checks the members on one subnet. */
export const MONITOR_PORT = /^ovn-lb-hm-(.+)$/;
const VIP_PORT = /^(?:octavia-lb|ovn-lb-vip(?:-additional-\d+)?)-([0-9a-f]{8}-[0-9a-f-]{27})$/;

/** The id of the load balancer for which Octavia made this VIP port. */
export function readVipLoadBalancerId({ name, device_owner: owner, device_id: device }: Port): string | undefined {
  const byDevice = owner === 'Octavia' || owner === 'ovn-lb:vip' ? /^lb-(.+)$/.exec(device ?? '')?.[1] : undefined;
  return VIP_PORT.exec(name ?? '')?.[1] ?? byDevice;
}
