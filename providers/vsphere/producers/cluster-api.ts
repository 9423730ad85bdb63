import type { Producer } from './producer.ts';

/** Cluster API puts no ownership tag on its VMs, so a user selects them with `--vm-tag` or `--vm-folder`. */
export const clusterApi: Producer = {
  name: 'cluster-api',
  source: 'https://github.com/kubernetes-sigs/cluster-api-provider-vsphere/tree/main/pkg/services/govmomi',
  controlPlaneName: /-control-plane(-|$)/,
  // Its older templates give the CSI driver `<namespace>/<name>`, and nothing says which namespace is meant.
  mayBeVolumeIdOf: (cnsId, cluster) => cnsId.endsWith(`/${cluster}`),
};
