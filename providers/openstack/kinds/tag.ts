import { type Resource, resourceKey } from 'cloudreap/plugin';
import { path } from '../client/api.ts';
import { type BaseRecord, projectOf } from '../client/records.ts';
import { listBorrowingTags } from '../marks/borrowing.ts';
import { tieFacts } from '../marks/facts.ts';
import { mark } from '../marks/patterns.ts';
import { indexBy, type Listings } from '../scan/listings.ts';
import { linksFrom, NAMES_ITS_ENTRY, needs, type OpenStackKind } from './shared/kind.ts';

interface Data {
  path: string;
}

const portsOnNetwork = indexBy('port', (port) => [port.network_id]);

/** The installer's tag on a network or VIP port that the user lent. It comes off last. */
export const tag: OpenStackKind<Data> = {
  name: 'tag',
  service: 'network',
  describe: (listings) => [
    ...listings.all('network').flatMap((network) => describe(listings, 'network', network)),
    ...listings
      .all('port')
      .flatMap((port) => (projectOf(port) === listings.projectId ? describe(listings, 'port', port) : [])),
  ],
  actions: (api) => ({
    ...NAMES_ITS_ENTRY,
    async remove({ data }, { signal }): Promise<'gone'> {
      await api.delete({ path: data.path }, signal);
      return 'gone';
    },
  }),
};

function describe(listings: Listings, kind: 'network' | 'port', record: BaseRecord): Resource<Data>[] {
  return listBorrowingTags(kind, record).map(({ tag: text, cluster, producer }) => {
    const host = resourceKey(kind, record.id);
    const facts = tieFacts('tag', `${record.id}:${text}`, text, host);
    const ports = portsOnNetwork(listings, record.id).map(({ id }) => id);
    return {
      ...facts,
      producer,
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
