import { copyWith, groupBy, type Resource, resourceKey } from 'cloudreap/plugin';
import { path } from '../client/api.ts';
import type { LoadBalancer } from '../client/records.ts';
import { buildAttachmentFacts, readCommonFacts } from '../marks/facts.ts';
import { findProducer } from '../marks/producers.ts';
import {
  describeServicePurpose,
  isSharedByServices,
  listGuestTags,
  listServiceTags,
  readServiceCluster,
  readServiceTag,
} from '../marks/services.ts';
import { indexBy, type Listings } from '../scan/listings.ts';
import { linkFrom, type OpenStackKind, requireListings, TARGETED_REMOVAL } from './shared/kind.ts';
import { checkSettled, sendChange, showLoadBalancer } from './shared/octavia.ts';

interface Data {
  loadBalancerId: string;
  tags: string[];
}

const findListenersByTag = indexBy('listener', (one) =>
  listServiceTags(one).map((tag) => `${one.loadbalancers?.[0]?.id} ${tag}`),
);

/**
 * The tags of one cluster's Services on a shared load balancer. They form one resource, because Octavia writes all tags
 * at once. Only a prune removes the tag of a single Service.
 */
export const serviceTag: OpenStackKind<Data> = {
  name: 'service-tag',
  service: 'load-balancer',
  describe: (listings) => listings.all('load-balancer').flatMap(describe),
  describeServiceParts: (listings) => listings.all('load-balancer').flatMap((one) => describeEachTag(listings, one)),
  actions: (api) => ({
    ...TARGETED_REMOVAL,
    async remove({ data: { loadBalancerId, tags } }, { signal }): Promise<'gone'> {
      const fresh = await showLoadBalancer(api, loadBalancerId, signal);
      if (!fresh?.tags?.some((tag) => tags.includes(tag))) return 'gone';
      checkSettled(fresh);
      const body = { loadbalancer: { tags: fresh.tags.filter((tag) => !tags.includes(tag)) } };
      await sendChange(api, { method: 'PUT', path: path`/lbaas/loadbalancers/${loadBalancerId}`, body }, signal);
      return 'gone';
    },
  }),
};

function describe(loadBalancer: LoadBalancer): Resource<Data>[] {
  const host = resourceKey('load-balancer', loadBalancer.id);
  const byCluster = groupBy(listGuestTags(loadBalancer), (tag) => readServiceCluster(tag) ?? '');
  return [...byCluster].map(([cluster, tags]) => {
    const facts = buildAttachmentFacts('service-tag', `${loadBalancer.id}:${cluster}`, tags.join(', '), host);
    return copyWith(facts, {
      hostLabels: tags,
      producer: findProducer('service-tag', { id: facts.id, tags })?.name,
      claims: tags.flatMap(readServiceTag),
      inherits: [{ from: [host], evidence: 'tag on' }],
      links: [
        { relation: 'dies-with', to: host },
        { relation: 'keeps', from: host, to: facts.key, sameCluster: true },
      ],
      needs: requireListings({ listener: true }),
      data: { loadBalancerId: loadBalancer.id, tags },
    });
  });
}

/** A Service's tag is removed after its listeners, because a scan lists the listeners only while the tag is there. */
function describeEachTag(listings: Listings, loadBalancer: LoadBalancer): Resource<Data>[] {
  const { key: host, id, createdAt } = readCommonFacts('load-balancer', loadBalancer);
  const tags = isSharedByServices(loadBalancer) ? listServiceTags(loadBalancer) : listGuestTags(loadBalancer);
  return tags.map((tag, index) => {
    const facts = buildAttachmentFacts('service-tag', `${id}:${tag}`, tag, host);
    const listeners = findListenersByTag(listings, `${id} ${tag}`).map((listener) => listener.id);
    const [partOf] = listeners.map((listener) => resourceKey('listener', listener));
    return copyWith(facts, {
      // The tag gets no change time. The load balancer's says nothing about one tag, and may only reflect that a prune
      // removed the listeners.
      ...(partOf === undefined && { createdAt }),
      claims: readServiceTag(tag),
      links: [
        { relation: 'dies-with', to: host },
        ...linkFrom('listener', listeners, 'uses', facts.key),
        // Each write replaces all tags, so the tags are removed one at a time.
        ...linkFrom(
          'service-tag',
          tags.slice(0, index).map((other) => `${id}:${other}`),
          'precedes',
          facts.key,
        ),
      ],
      needs: requireListings({ listener: true }),
      purpose: describeServicePurpose([tag], { partOf, recordedAs: 'id' }),
      data: { loadBalancerId: id, tags: [tag] },
    });
  });
}
