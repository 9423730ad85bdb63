import { groupBy, type Resource, resourceKey } from 'cloudreap/plugin';
import { path } from '../client/api.ts';
import type { LoadBalancer } from '../client/records.ts';
import { controllerClaims } from '../marks/claims.ts';
import { tieFacts } from '../marks/facts.ts';
import { NAMES_ITS_ENTRY, needs, type OpenStackKind } from './shared/kind.ts';
import { change, checkSettled, guestTags, showLoadBalancer } from './shared/octavia.ts';

interface Data {
  loadBalancerId: string;
  tags: string[];
}

/** One cluster's `kube_service_` tags on a load balancer that it shares. They are one tie, since tags are written as a whole. */
export const serviceTag: OpenStackKind<Data> = {
  name: 'service-tag',
  service: 'load-balancer',
  describe: (listings) => listings.all('load-balancer').flatMap(describe),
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
  const byCluster = groupBy(guestTags(loadBalancer), (tag) => controllerClaims(tag, 'tag')[0]?.cluster ?? '');
  return [...byCluster].map(([cluster, tags]) => {
    const facts = tieFacts('service-tag', `${loadBalancer.id}:${cluster}`, tags.join(', '), host);
    return {
      ...facts,
      producer: 'cloud-controller',
      claims: tags.flatMap((tag) => controllerClaims(tag, 'tag')),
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
