import type { Producer } from './producer.ts';

/** It runs inside every OpenShift cluster. Where the installer made no tag and category, it makes those too. */
export const openshiftStorageOperator: Producer = {
  name: 'vsphere-csi-operator',
  source:
    'https://github.com/openshift/vmware-vsphere-csi-driver-operator/blob/main/pkg/operator/storageclasscontroller/vmware.go',
  policyPrefix: 'openshift-storage-policy-',
};
