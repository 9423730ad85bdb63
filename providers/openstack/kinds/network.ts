import { type Claim, type Resource, resourceKey, type StepContext } from '../../../src/plugin/index.ts';
import { changed } from '../client/errors.ts';
import { linksTo, needs, type OpenStackKind } from '../kind.ts';
import { factsOf } from '../marks/facts.ts';
import { CLUSTER_API_NETWORK, clusterApiNames, installerNames, namesLike } from '../marks/names.ts';
import { otherInstallersHints } from '../marks/other-installers.ts';
import { missingClusterTag } from '../marks/producers.ts';
import { type Guard, listOwn, NETWORKS, neutronActions, neutronClaims } from '../neutron.ts';
import type { Network } from '../records.ts';

export const network: OpenStackKind<Guard> = {
  name: 'network',
  service: 'network',
  lists: { network: (scan) => listOwn<Network>(scan, NETWORKS) },
  describe: (project) => project.all('network').map(describe),
  actions: (api) => ({ ...neutronActions(api, NETWORKS, checkSubnets), role: 'network' }),
};

export function networkClaims(record: Network): Claim[] {
  return [
    ...neutronClaims(record),
    ...installerNames(record, /^(openshift|network)$/),
    ...namesLike(record, /^kuryr-service-network$/),
    ...clusterApiNames(record, CLUSTER_API_NETWORK, true),
  ];
}

function describe(record: Network): Resource<Guard> {
  return {
    ...factsOf('network', record),
    claims: [...networkClaims(record), ...otherInstallersHints(record)],
    links: linksTo('keeps', 'subnet', record.subnets, { sameCluster: true }),
    needs: needs({ subnet: true, port: true }),
    missingMark: missingClusterTag(record),
    role: 'network',
    data: { revision: record.revision_number },
  };
}

/** A network takes its subnets along. A new one raises its revision, so this runs whenever there may be one. */
function checkSubnets({ subnets = [] }: Network, _resource: Resource, context: StepContext): void {
  const stranger = subnets.find((id) => !context.goes(resourceKey('subnet', id)));
  if (stranger) throw changed(`it now has subnet ${stranger}`);
}
