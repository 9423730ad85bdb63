import { cinderCsi } from './cinder-csi.ts';
import { cloudController } from './cloud-controller.ts';
import { clusterApi } from './cluster-api.ts';
import { egressIp } from './egress-ip.ts';
import { externalDns } from './external-dns.ts';
import { gardener } from './gardener.ts';
import { imageRegistry } from './image-registry.ts';
import { inTreeCinder } from './in-tree-cinder.ts';
import { ingressController } from './ingress-controller.ts';
import { installer } from './installer.ts';
import { kops } from './kops.ts';
import { kubermatic } from './kubermatic.ts';
import { kubespray } from './kubespray.ts';
import { kuryr } from './kuryr.ts';
import { machineApi } from './machine-api.ts';
import { magnum } from './magnum.ts';
import { manilaCsi } from './manila-csi.ts';
import { octavia } from './octavia.ts';
import { openshiftCi } from './openshift-ci.ts';
import { openshiftUpi } from './openshift-upi.ts';
import type { Producer } from './producer.ts';
import { rancher } from './rancher.ts';

/**
 * The first producer that recognises a resource or a description wins, so list a producer before one that it builds on.
 */
export const producers: readonly Producer[] = [
  machineApi,
  kuryr,
  installer,
  openshiftUpi,
  clusterApi,
  ingressController,
  cloudController,
  cinderCsi,
  inTreeCinder,
  manilaCsi,
  octavia,
  egressIp,
  imageRegistry,
  externalDns,
  magnum,
  openshiftCi,
  kops,
  gardener,
  kubermatic,
  rancher,
  kubespray,
];
