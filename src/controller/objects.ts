// The parts of the management cluster's objects that the controller reads. Parsing drops everything else, which keeps
// the cache small, and these fields are the same in every version of the APIs.
import { z } from 'zod';
import { type AnyObject, anyObject, CLUSTER_API, type ClusterObject } from '../kubernetes/cluster-api.ts';

export {
  type AnyObject,
  anyObject,
  type ClusterObject,
  clusterObject,
  formatPath,
  isDeleting,
} from '../kubernetes/cluster-api.ts';

const text = z.string().optional();

/** An OpenStackCluster, AzureCluster or VSphereCluster. */
export const infraObject = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: anyObject.shape.metadata,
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
