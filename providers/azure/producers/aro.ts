import { findIdsIn } from '../client/records.ts';
import type { Facts } from '../facts.ts';
import type { Producer, ScannedResource, Subject } from './producer.ts';
import { isOfType } from './shared/tags.ts';

const TYPE = 'microsoft.redhatopenshift/openshiftclusters';
const MASTER_NAME = /^(.+)-master-\d+$/;

/**
 * Azure Red Hat OpenShift. The cluster is in a second resource group, whose `managedBy` names it. A deny assignment
 * refuses nearly every change there (see `denyAssignment` in pkg/cluster/deploybaseresources_additional.go), and the
 * service puts no ownership tag on what it makes.
 */
export const aro: Producer = {
  name: 'aro',
  source: 'https://github.com/Azure/ARO-RP/blob/master/pkg/cluster/deploybaseresources.go',
  service: { title: 'Azure Red Hat OpenShift', type: TYPE, findClusterId: findInfraId },
  hasMade: (subject) => isOfType(subject, TYPE),
  describe: { resource: (subject) => (isOfType(subject, TYPE) ? describeCluster(subject) : undefined) },
};

function describeCluster({ record }: Subject): Facts {
  const protection = { reason: 'is an Azure Red Hat OpenShift cluster', remedy: 'delete it with az aro delete' };
  return {
    traits: { role: 'machine', running: true, protection },
    uses: findIdsIn([record.properties, record.identity]),
    deniesChanges: true,
  };
}

/**
 * The cluster's resource does not show the infra id, which is the only name that its operators use. So the id is read
 * from the machines.
 */
function findInfraId(contents: readonly ScannedResource[]): string | undefined {
  const machines = contents.filter(({ resource }) => resource.role === 'machine');
  const tagged = machines.flatMap(({ resource }) =>
    resource.claims.flatMap(({ cluster, strength, byUser }) => (strength === 'mark' && !byUser ? cluster : [])),
  );
  return tagged[0] ?? machines.flatMap(({ resource }) => MASTER_NAME.exec(resource.name)?.[1] ?? [])[0];
}
