import { groupBy, type Resource, resourceKey } from 'cloudreap/plugin';
import { path } from '../client/api.ts';
import type { LoadBalancer } from '../client/records.ts';
import { factsOf, tieFacts } from '../marks/facts.ts';
import { findProducer } from '../marks/producers.ts';
import {
  guestTags,
  isSharedByServices,
  readServiceCluster,
  readServiceTag,
  servicePurpose,
  serviceTags,
} from '../marks/services.ts';
import { indexBy, type Listings } from '../scan/listings.ts';
import { linksFrom, NAMES_ITS_ENTRY, needs, type OpenStackKind } from './shared/kind.ts';
import { change, checkSettled, showLoadBalancer } from './shared/octavia.ts';

interface Data {
  loadBalancerId: string;
  tags: string[];
}

const listenersWith = indexBy('listener', (one) =>
  serviceTags(one).map((tag) => `${one.loadbalancers?.[0]?.id} ${tag}`),
);

/** The tags of one cluster's Services on a load balancer that it shares. They are one tie, since tags are written as a whole; only a prune takes one Service's. */
export const serviceTag: OpenStackKind<Data> = {
  name: 'service-tag',
  service: 'load-balancer',
  describe: (listings) => listings.all('load-balancer').flatMap(describe),
  describeShares: (listings) => listings.all('load-balancer').flatMap((one) => describeSingly(listings, one)),
  actions: (api) => ({
    ...NAMES_ITS_ENTRY,
    async remove({ data: { loadBalancerId, tags } }, { signal }): Promise<'gone'> {
      const fresh = await showLoadBalancer(api, loadBalancerId, signal);
      if (!fresh?.tags?.some((tag) => tags.includes(tag))) return 'gone';
      checkSettled(fresh);
      const body = { loadbalancer: { tags: fresh.tags.filter((tag) => !tags.includes(tag)) } };
      await change(api, { method: 'PUT', path: path`/lbaas/loadbalancers/${loadBalancerId}`, body }, signal);
      return 'gone';
    },
  }),
};

function describe(loadBalancer: LoadBalancer): Resource<Data>[] {
  const host = resourceKey('load-balancer', loadBalancer.id);
  const byCluster = groupBy(guestTags(loadBalancer), (tag) => readServiceCluster(tag) ?? '');
  return [...byCluster].map(([cluster, tags]) => {
    const facts = tieFacts('service-tag', `${loadBalancer.id}:${cluster}`, tags.join(', '), host);
    return {
      ...facts,
      producer: findProducer('service-tag', { id: facts.id, tags })?.name,
      claims: tags.flatMap(readServiceTag),
      inherits: [{ from: [host], evidence: 'tag on' }],
      links: [
        { relation: 'dies-with', to: host },
        { relation: 'keeps', from: host, to: facts.key, sameCluster: true },
      ],
      needs: needs({ listener: true }),
      data: { loadBalancerId: loadBalancer.id, tags },
    };
  });
}

/** A Service's tag goes after its listeners, since it is why they are listed. */
function describeSingly(listings: Listings, loadBalancer: LoadBalancer): Resource<Data>[] {
  const { key: host, id, createdAt } = factsOf('load-balancer', loadBalancer);
  const tags = isSharedByServices(loadBalancer) ? serviceTags(loadBalancer) : guestTags(loadBalancer);
  return tags.map((tag, index) => {
    const facts = tieFacts('service-tag', `${id}:${tag}`, tag, host);
    const listeners = listenersWith(listings, `${id} ${tag}`).map((listener) => listener.id);
    const [partOf] = listeners.map((listener) => resourceKey('listener', listener));
    return {
      ...facts,
      // The load balancer's last change says nothing about one tag, and may be a prune's removal of the listeners.
      ...(partOf === undefined && { createdAt }),
      claims: readServiceTag(tag),
      links: [
        { relation: 'dies-with', to: host },
        ...linksFrom('listener', listeners, 'uses', facts.key),
        // Each write replaces all tags, so they take turns.
        ...linksFrom(
          'service-tag',
          tags.slice(0, index).map((other) => `${id}:${other}`),
          'precedes',
          facts.key,
        ),
      ],
      needs: needs({ listener: true }),
      purpose: servicePurpose([tag], { partOf, recordedAs: 'id' }),
      data: { loadBalancerId: id, tags: [tag] },
    };
  });
}
