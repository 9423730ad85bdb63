import { findIdsIn, getText } from '../client/records.ts';
import type { Facts } from '../facts.ts';
import type { Producer, Subject } from './producer.ts';
import { hasTagStartingWith, isOfType } from './shared/tags.ts';

const TYPE = 'microsoft.containerservice/managedclusters';

/**
 * Azure Kubernetes Service. The nodes are in a second resource group, whose `managedBy` names the cluster and which
 * Azure deletes with it. AKS copies the cluster's tags to that group and to most of its contents, but not to the nodes.
 */
export const aks: Producer = {
  name: 'aks',
  source: 'https://learn.microsoft.com/azure/aks/faq',
  service: { title: 'AKS', type: TYPE, allowsPruning: true },
  clusterIds: 'reusable',
  hasMade: (subject) => isOfType(subject, TYPE) || hasAksTag(subject),
  describe: {
    resource: (subject) => (isOfType(subject, TYPE) ? describeCluster(subject) : undefined),
    // AKS decides when these are needed, also where they are outside its node group.
    '*': (subject) => (hasAksTag(subject) ? { traits: { idle: undefined }, unusedEvidence: undefined } : undefined),
  },
};

function hasAksTag(subject: Subject): boolean {
  return hasTagStartingWith(subject, 'aks-managed-');
}

/**
 * The cluster's resource counts as its control plane, so a cluster that is stopped or has no nodes is never taken for
 * leftovers.
 */
function describeCluster({ record }: Subject): Facts {
  // See https://learn.microsoft.com/azure/aks/node-resource-group-lockdown.
  const isLockedDown =
    getText(record, 'properties.nodeResourceGroupProfile.restrictionLevel') === 'ReadOnly' ||
    getText(record, 'sku.name') === 'Automatic';
  return {
    traits: { role: 'machine', running: getText(record, 'properties.powerState.code') !== 'Stopped' },
    uses: findIdsIn([record.properties, record.identity]),
    deniesChanges: isLockedDown,
  };
}
