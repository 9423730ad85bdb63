// The parts of the management cluster's objects that the controller reads. Parsing drops everything else, which keeps
// the cache small, and these fields are the same in every version of the APIs.
import { z } from 'zod';
import { CLUSTER_API } from './names.ts';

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

const conditions = z.array(z.object({ type: text, reason: text })).default([]);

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
      return { deletingReason: all.find(({ type }) => type === 'Deleting')?.reason };
    }),
});

/** An OpenStackCluster, AzureCluster or VSphereCluster. */
export const infraObject = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  metadata,
  spec: z
    .object({
      identityRef: z
        .object({ name: text, namespace: text, kind: text, type: text, cloudName: text, region: text })
        .optional(),
      subscriptionID: text,
      resourceGroup: text,
      azureEnvironment: text,
      server: text,
      thumbprint: text,
    })
    .default({}),
});

export type AnyObject = z.output<typeof anyObject>;
export type ClusterObject = z.output<typeof clusterObject>;
export type InfraObject = z.output<typeof infraObject>;

/** An infrastructure cluster with the objects that decide what to do about it. */
export interface Subject {
  infra: InfraObject;
  /** This is absent if no Cluster refers to the infrastructure cluster. */
  cluster?: ClusterObject;
  namespace?: AnyObject;
}

/** A subject whose Cluster exists. */
export type WholeSubject = Subject & { cluster: ClusterObject };

export function isDeleting({ metadata: { deletionTimestamp } }: AnyObject): boolean {
  return deletionTimestamp !== undefined;
}

export function formatPath({ metadata: { namespace, name } }: AnyObject): string {
  return `${namespace}/${name}`;
}

/** With a ClusterClass, the Cluster has another name than its infrastructure cluster. */
export function findOwnerName({ metadata: { ownerReferences } }: InfraObject): string | undefined {
  return ownerReferences.find(({ apiVersion, kind }) => kind === 'Cluster' && apiVersion.startsWith(`${CLUSTER_API}/`))
    ?.name;
}

/** Whether the Cluster refers to the infrastructure cluster, and no other Cluster owns that. */
export function isClusterOf({ metadata: { name }, spec }: ClusterObject, infra: InfraObject): boolean {
  const { group, kind, name: wanted } = spec.infrastructureRef ?? {};
  const isReferred = kind === infra.kind && wanted === infra.metadata.name && infra.apiVersion.startsWith(`${group}/`);
  return isReferred && (findOwnerName(infra) ?? name) === name;
}
