import { aks } from './aks.ts';
import { aro } from './aro.ts';
import { ccoctl } from './ccoctl.ts';
import { cloudProvider } from './cloud-provider.ts';
import { clusterApi } from './cluster-api.ts';
import { diskCsi } from './disk-csi.ts';
import { fileCsi } from './file-csi.ts';
import { imageRegistry } from './image-registry.ts';
import { karpenter } from './karpenter.ts';
import { machineApi } from './machine-api.ts';
import { openshiftInstaller } from './openshift-installer.ts';
import type { Producer } from './producer.ts';
import { rancher } from './rancher.ts';
import { siteRecovery } from './site-recovery.ts';

/** Tags are often copied from a cluster to what runs in it, so the more specific producers come first. */
export const producers: readonly Producer[] = [
  siteRecovery,
  diskCsi,
  fileCsi,
  imageRegistry,
  karpenter,
  clusterApi,
  cloudProvider,
  aks,
  aro,
  ccoctl,
  machineApi,
  openshiftInstaller,
  rancher,
];
