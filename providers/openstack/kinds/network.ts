import { type Actions, type Resource, resourceKey } from 'cloudreap/plugin';
import type { Api } from '../client/api.ts';
import type { Network, Subnet } from '../client/records.ts';
import { readClaims, readHints } from '../marks/claims.ts';
import { factsOf } from '../marks/facts.ts';
import { findMissingMark } from '../marks/producers.ts';
import type { Cloud } from '../scan/context.ts';
import { linksFrom, linksTo, needs, type OpenStackKind } from './shared/kind.ts';
import { type Guard, guardedFacts, listOwn, NETWORKS, neutronActions, reader, SUBNETS } from './shared/neutron.ts';
import { freshSubnet } from './subnet.ts';

export const network: OpenStackKind<Guard> = {
  name: 'network',
  service: 'network',
  lists: { network: (scan) => listOwn<Network>(scan, NETWORKS) },
  describe: (listings) => listings.all('network').map(describe),
  actions,
};

function describe(record: Network): Resource<Guard> {
  return {
    ...factsOf('network', record),
    claims: [...readClaims('network', record), ...readHints('network', record)],
    links: linksTo('keeps', 'subnet', record.subnets, { sameCluster: true }),
    needs: needs({ subnet: true, port: true }),
    missingMark: findMissingMark('network', record),
    role: 'network',
    data: { revision: record.revision_number },
  };
}

/** A network takes its subnets along, and its revision does not cover their marks. */
function actions(_api: Api, cloud: Cloud): Actions<Guard> {
  const readSubnet = reader<Subnet>(cloud, SUBNETS);
  const plain = neutronActions<Network>(cloud, NETWORKS, async (fresh, { cascade }) => {
    const { id, subnets: ids = [] } = fresh;
    const subnets = cascade ? await Promise.all(ids.map(readSubnet)) : [];
    const links = linksFrom('subnet', cascade ? ids : [], 'dies-with', resourceKey('network', id));
    return [
      guardedFacts('network', fresh, readClaims('network', fresh), links),
      ...subnets.flatMap((subnet) => (subnet ? freshSubnet(cloud, subnet) : [])),
    ];
  });
  return { ...plain, isConditional: undefined, role: 'network' };
}
