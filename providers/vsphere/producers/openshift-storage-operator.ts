import type { Producer } from './producer.ts';

/**
 * The storage operator runs in every OpenShift cluster. If the installer created no tag and category, it creates them.
 */
export const openshiftStorageOperator: Producer = {
  name: 'vsphere-csi-operator',
  source:
    'https://github.com/openshift/vmware-vsphere-csi-driver-operator/blob/main/pkg/operator/storageclasscontroller/vmware.go',
  policyPrefix: 'openshift-storage-policy-',
};
