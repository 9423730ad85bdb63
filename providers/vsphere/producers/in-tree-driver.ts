import type { Producer } from './producer.ts';

/** The volume plugin that Kubernetes had before CSI. Its disks name no cluster. */
export const inTreeDriver: Producer = {
  name: 'in-tree',
  source: 'https://github.com/kubernetes/kubernetes/tree/release-1.25/pkg/volume/vsphere_volume',
  volumeFile: /dynamic-pvc-[^/]*\.vmdk$/,
};
