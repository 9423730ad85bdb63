import { addressBinding } from './address-binding.ts';
import { backup } from './backup.ts';
import { container } from './container.ts';
import { floatingIp } from './floating-ip.ts';
import { groupMembership } from './group-membership.ts';
import { image } from './image.ts';
import { listener } from './listener.ts';
import { loadBalancer } from './load-balancer.ts';
import { network } from './network.ts';
import { port } from './port.ts';
import { portForwarding } from './port-forwarding.ts';
import { route } from './route.ts';
import { router } from './router.ts';
import { routerInterface } from './router-interface.ts';
import { securityGroup } from './security-group.ts';
import { server } from './server.ts';
import { serverGroup } from './server-group.ts';
import { serviceTag } from './service-tag.ts';
import { share } from './share.ts';
import { shareSnapshot } from './share-snapshot.ts';
import type { OpenStackKind } from './shared/kind.ts';
import { snapshot } from './snapshot.ts';
import { subnet } from './subnet.ts';
import { subnetPool } from './subnet-pool.ts';
import { tag } from './tag.ts';
import { trunk } from './trunk.ts';
import { volume } from './volume.ts';

export const kinds: readonly OpenStackKind[] = [
  addressBinding,
  backup,
  container,
  floatingIp,
  groupMembership,
  image,
  listener,
  loadBalancer,
  network,
  port,
  portForwarding,
  route,
  router,
  routerInterface,
  securityGroup,
  server,
  serverGroup,
  serviceTag,
  share,
  shareSnapshot,
  snapshot,
  subnet,
  subnetPool,
  tag,
  trunk,
  volume,
];
