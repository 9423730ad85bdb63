// This file lists every producer, one on each line. Kinds and scans query them through `registry.ts`.
export { clusterApi } from './cluster-api.ts';
export { inTreeDriver } from './in-tree-driver.ts';
export { machineApi } from './machine-api.ts';
export { openshiftInstaller } from './openshift-installer.ts';
export { openshiftStorageOperator } from './openshift-storage-operator.ts';
export { openshiftUpi } from './openshift-upi.ts';
export { rancher } from './rancher.ts';
export { supervisor } from './supervisor.ts';
export { vcls } from './vcls.ts';
export { vsphereCsi } from './vsphere-csi.ts';
