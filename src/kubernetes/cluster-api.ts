// Cluster API's Cluster object, as both the controller and the live source read it. These fields are the same in every
// version of the API.
import { z } from 'zod';

// https://github.com/kubernetes-sigs/cluster-api/blob/ae7ff04/api/core/v1beta2/common_types.go
export const CLUSTER_API = 'cluster.x-k8s.io';
export const PAUSED = `${CLUSTER_API}/paused`;
export const MANAGED_BY = `${CLUSTER_API}/managed-by`;
// https://github.com/kubernetes-sigs/cluster-api/blob/ae7ff04/cmd/clusterctl/client/cluster/mover.go
export const DELETE_FOR_MOVE = `clusterctl.${CLUSTER_API}/delete-for-move`;
/** In OpenShift's own namespace, deleting a Cluster does not end the cluster, and on OpenStack nothing else shows it. */
export const OPENSHIFT_NAMESPACE = 'openshift-cluster-api';
/** The annotation in which an operator lists other names that the cluster's controllers use. */
export const ALIAS = 'cloudreap-alias';

const text = z.string().optional();
const textMap = z.record(z.string(), z.string());
/** Other tools' annotations can be large, as `last-applied-configuration` is, and some change every few seconds. */
const RELEVANT_KEY = /^cloudreap-|^(clusterctl\.)?cluster\.x-k8s\.io\/|\/volumes-policy$/;

const metadata = z.object({
  name: z.string(),
  namespace: z.string().default(''),
  uid: z.string(),
  resourceVersion: z.string(),
  deletionTimestamp: text,
  labels: textMap.default({}),
  annotations: textMap
    .default({})
    .transform((all) => Object.fromEntries(Object.entries(all).filter(([key]) => RELEVANT_KEY.test(key)))),
  finalizers: z.array(z.string()).default([]),
  ownerReferences: z.array(z.object({ apiVersion: z.string(), kind: z.string(), name: z.string() })).default([]),
});

/** v1beta1 has `apiVersion` where v1beta2 has `apiGroup`. */
const reference = z
  .object({ apiGroup: text, apiVersion: text, kind: text, name: text })
  .transform(({ apiGroup, apiVersion = '', kind = '', name = '' }) => ({
    group: apiGroup ?? apiVersion.replace(/\/.*/, ''),
    kind,
    name,
  }));

export const anyObject = z.object({ metadata });

const conditions = z.array(z.object({ type: text, status: text, reason: text })).default([]);

export const clusterObject = z.object({
  metadata,
  spec: z
    .object({
      paused: z.boolean().optional(),
      infrastructureRef: reference.optional(),
      controlPlaneRef: reference.optional(),
    })
    .default({}),
  status: z
    .object({ conditions, v1beta2: z.object({ conditions }).optional() })
    .prefault({})
    .transform((status) => {
      const all = [...status.conditions, ...(status.v1beta2?.conditions ?? [])];
      // Once this condition is true, it stays so. See `setControlPlaneInitializedCondition` in
      // https://github.com/kubernetes-sigs/cluster-api/blob/ae7ff04/core/reconcilers/cluster/cluster_controller_status.go
      const initialized = all.filter(({ type }) => type === 'ControlPlaneInitialized');
      return {
        deletingReason: all.find(({ type }) => type === 'Deleting')?.reason,
        isUninitialized: initialized.length > 0 && initialized.every((one) => one.status !== 'True'),
      };
    }),
});

export type AnyObject = z.output<typeof anyObject>;
export type ClusterObject = z.output<typeof clusterObject>;

export function isDeleting({ metadata: { deletionTimestamp } }: AnyObject): boolean {
  return deletionTimestamp !== undefined;
}

export function formatPath({ metadata: { namespace, name } }: AnyObject): string {
  return `${namespace}/${name}`;
}

export function parseAliases(annotation = ''): string[] {
  return annotation.split(/[\s,]+/).filter(Boolean);
}
