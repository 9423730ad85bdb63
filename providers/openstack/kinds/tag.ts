import { type Resource, resourceKey } from 'cloudreap/plugin';
import { path } from '../client/api.ts';
import { type BaseRecord, projectOf } from '../client/records.ts';
import { mark } from '../marks/claims.ts';
import { tieFacts } from '../marks/facts.ts';
import { indexBy, type Listings } from '../scan/listings.ts';
import { borrowingTags, VIP_TAG_SUFFIX } from '../scan/topology.ts';
import { linksFrom, NAMES_ITS_ENTRY, needs, type OpenStackKind } from './shared/kind.ts';

interface Data {
  path: string;
}

const NETWORK_TAG_SUFFIX = '-primaryClusterNetwork';

const portsOnNetwork = indexBy('port', (port) => [port.network_id]);

/** The installer's tag on a network or VIP port that the user lent. It comes off last. */
export const tag: OpenStackKind<Data> = {
  name: 'tag',
  service: 'network',
  describe: (listings) => [
    ...listings.all('network').flatMap((network) => describe(listings, 'network', network, NETWORK_TAG_SUFFIX)),
    ...listings
      .all('port')
      .flatMap((port) =>
        projectOf(port) === listings.projectId ? describe(listings, 'port', port, VIP_TAG_SUFFIX) : [],
      ),
  ],
  actions: (api) => ({
    ...NAMES_ITS_ENTRY,
    async remove({ data }, { signal }): Promise<'gone'> {
      await api.delete({ path: data.path }, signal);
      return 'gone';
    },
  }),
};

function describe(listings: Listings, kind: 'network' | 'port', record: BaseRecord, suffix: string): Resource<Data>[] {
  return borrowingTags(record, suffix).map(({ tag: text, cluster }) => {
    const host = resourceKey(kind, record.id);
    const facts = tieFacts('tag', `${record.id}:${text}`, text, host);
    const ports = portsOnNetwork(listings, record.id).map(({ id }) => id);
    return {
      ...facts,
      producer: 'installer',
      claims: mark(cluster, `tag ${text}`),
      links: [
        { relation: 'dies-with', to: host },
        { relation: 'keeps', from: host, to: facts.key, sameCluster: true },
        ...linksFrom('port', ports, 'uses', facts.key, { sameCluster: true }),
      ],
      needs: needs({ port: true, 'security-group': kind === 'port', 'floating-ip': kind === 'port' }),
      data: { path: path`/${kind}s/${record.id}/tags/${text}` },
    };
  });
}
