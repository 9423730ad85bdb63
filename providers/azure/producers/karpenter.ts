import type { TagHazard } from 'cloudreap/plugin';
import { parseType } from '../client/ids.ts';
import type { Producer } from './producer.ts';

const CLUSTER_KEY = 'karpenter.azure.com_cluster';

/** See pkg/controllers/nodeclaim/inplaceupdate. */
const HAZARD: TagHazard = {
  reason: 'Karpenter replaces the tags of its nodes, and replaces the nodes themselves whenever the load changes',
  endsWithCluster: true,
};

/**
 * Karpenter, also as the node auto-provisioning of AKS. Its nodes belong to the cluster whose node group they are in.
 * Anywhere else its tag shows only that the cluster runs, since several clusters can have the name.
 */
export const karpenter: Producer = {
  name: 'karpenter',
  source: 'https://github.com/Azure/karpenter-provider-azure/tree/main/pkg/providers/launchtemplate',
  readTag: (key, cluster, { id = '' }) =>
    key === CLUSTER_KEY && parseType(id) === 'microsoft.compute/virtualmachines'
      ? { cluster, strength: 'hint', probable: true }
      : undefined,
  hasMade: ({ tags }) => tags.has(CLUSTER_KEY),
  tagHazard: () => HAZARD,
};
