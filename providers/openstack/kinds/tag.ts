import { BORROWED_DELETING_PREFIX, copyWith, readDeletingTags, type Resource, resourceKey } from 'cloudreap/plugin';
import { path } from '../client/api.ts';
import { type BaseRecord, readProjectId } from '../client/records.ts';
import { listBorrowingTags } from '../marks/borrowing.ts';
import { buildAttachmentFacts } from '../marks/facts.ts';
import { claimOwnership } from '../producers/shared/patterns.ts';
import { indexBy, type Listings } from '../scan/listings.ts';
import { linkFrom, type OpenStackKind, requireListings, TARGETED_REMOVAL } from './shared/kind.ts';

interface Data {
  /** The URL path of the tags of the user's network or port. */
  path: string;
  cluster: string;
  /** The installer's tag, followed by any that a teardown has added. */
  tags: string[];
}

const findPortsOnNetwork = indexBy('port', (port) => [port.network_id]);

/** The installer's tag on a network or VIP port that the user provided. It is removed last. */
export const tag: OpenStackKind<Data> = {
  name: 'tag',
  service: 'network',
  describe: (listings) => [
    ...listings.all('network').flatMap((network) => describe(listings, 'network', network)),
    ...listings
      .all('port')
      .flatMap((port) => (readProjectId(port) === listings.projectId ? describe(listings, 'port', port) : [])),
  ],
  actions(api) {
    /** This maps a resource key to the teardown tag that was written after the scan, which has to be removed too. */
    const written = new Map<string, string>();
    return {
      ...TARGETED_REMOVAL,
      async remove({ key, data }, { signal }): Promise<'gone'> {
        for (const text of new Set([...data.tags, written.get(key) ?? []].flat()))
          await api.delete({ path: data.path + path`/${text}` }, signal);
        return 'gone';
      },
      async noteTeardown({ key, data }, value, { signal }): Promise<void> {
        const text = `${BORROWED_DELETING_PREFIX}${data.cluster}=${value}`;
        written.set(key, text);
        await api.call({ method: 'PUT', path: data.path + path`/${text}` }, signal);
      },
    };
  },
};

function describe(listings: Listings, kind: 'network' | 'port', record: BaseRecord): Resource<Data>[] {
  return listBorrowingTags(kind, record).map(({ tag: text, cluster, producer }) => {
    const host = resourceKey(kind, record.id);
    const facts = buildAttachmentFacts('tag', `${record.id}:${text}`, text, host);
    const ports = findPortsOnNetwork(listings, record.id).map(({ id }) => id);
    const deleting = readDeletingTags(record.tags ?? []).filter((one) => one.cluster === cluster);
    const tags = [text, ...deleting.map((one) => one.tag)].filter((one) => record.tags?.includes(one));
    return copyWith(facts, {
      hostLabels: [text],
      producer,
      claims: claimOwnership(cluster, `tag ${tags[0]}`),
      labels: deleting.map(({ label }) => label),
      links: [
        { relation: 'dies-with', to: host },
        { relation: 'keeps', from: host, to: facts.key, sameCluster: true },
        ...linkFrom('port', ports, 'uses', facts.key, { sameCluster: true }),
      ],
      needs: requireListings({ port: true, 'security-group': kind === 'port', 'floating-ip': kind === 'port' }),
      data: { path: path`/${kind}s/${record.id}/tags`, cluster, tags },
    });
  });
}
