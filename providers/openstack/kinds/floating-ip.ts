import { CloudError, type Resource, resourceKey, type StepContext } from '../../../src/plugin/index.ts';
import type { Api } from '../client/api.ts';
import { hasStatus } from '../client/errors.ts';
import { type Actions, linksFrom, linksTo, needs, type OpenStackKind } from '../kind.ts';
import { mark } from '../marks/claims.ts';
import { checkNotKept, factsOf } from '../marks/facts.ts';
import { missingClusterTag } from '../marks/producers.ts';
import {
  checkBinding,
  FLOATING_IPS,
  type Guard,
  lacksExtension,
  listExtension,
  neutronActions,
  neutronClaims,
  show,
  stamp,
  update,
} from '../neutron.ts';
import type { Project } from '../project.ts';
import type { FloatingIp } from '../records.ts';
import { balancersWithVip, borrowersOfPort, borrowingTags, VIP_TAG_SUFFIX } from '../topology.ts';

const BOOTSTRAP = /^(\S+)-bootstrap-fip$/;
const CONTROLLER_MADE = /^Floating IP for Kubernetes (external service|ingress) /;
const POOL_TAG = 'cluster-api-provider-openstack-fip-pool-';

export const floatingIp: OpenStackKind<Guard> = {
  name: 'floating-ip',
  service: 'network',
  lists: {
    'floating-ip': (scan) => listExtension<FloatingIp>(scan, FLOATING_IPS, () => lacksExtension(scan, 'router')),
  },
  describe: (project) => project.all('floating-ip').map((record) => describe(project, record)),
  actions,
};

function actions(api: Api): Actions<Guard> {
  const plain = neutronActions<FloatingIp>(api, FLOATING_IPS, (fresh, resource) =>
    checkBinding(fresh.port_id, resource),
  );
  return {
    ...plain,
    async remove(resource, context): Promise<'gone' | 'accepted'> {
      try {
        return await plain.remove(resource, context);
      } catch (error) {
        if (!hasStatus(error, 403)) throw error;
        await unbind(api, resource, context);
        const remedy = `ask the cloud's admin to release it with \`openstack floating ip delete ${resource.id}\``;
        throw new CloudError('denied', error.message, { remedy });
      }
    },
  };
}

/** Where policy forbids releasing an address, unbinding it lets its port, router and network go. */
async function unbind(api: Api, resource: Resource<Guard>, context: StepContext): Promise<void> {
  const { id, claims, data } = resource;
  if (!data.boundTo) return;
  // Its binding may be all that shows whose it is.
  if (!claims.some(({ cluster }) => cluster === context.cluster)) await stamp(api, FLOATING_IPS, id, context);
  const fresh = await show<FloatingIp>(api, FLOATING_IPS, id, context.signal);
  if (fresh?.port_id !== data.boundTo) return;
  checkNotKept(fresh, context);
  await update(api, FLOATING_IPS, fresh, { port_id: null }, context.signal);
}

function describe(project: Project, record: FloatingIp): Resource<Guard> {
  const facts = factsOf('floating-ip', record);
  const description = record.description ?? '';
  const port = project.get('port', record.port_id);
  const balancers = CONTROLLER_MADE.test(description) ? balancersWithVip(project, record.port_id) : [];
  const isOnBorrowedPort = port !== undefined && borrowingTags(port, VIP_TAG_SUFFIX).length > 0;
  const borrowers = borrowersOfPort(project, port).map(({ id }) => id);
  const forwards = Boolean(record.router_id) && !record.port_id;
  const isUsed = record.port_id || record.router_id || record.tags?.some((tag) => tag.startsWith(POOL_TAG));
  return {
    ...facts,
    name: record.floating_ip_address ?? '',
    claims: [...neutronClaims(record), ...mark(BOOTSTRAP.exec(description)?.[1], `description "${description}"`)],
    inherits: balancers.map(({ id }) => ({
      from: [resourceKey('load-balancer', id)],
      evidence: 'made by the controller for',
    })),
    // An address that another cluster took over still names the old one. On a lent VIP port, the balancer uses it.
    links: [
      ...linksFrom(
        'port',
        isOnBorrowedPort ? [] : [record.port_id],
        'keeps',
        facts.key,
        borrowers.length ? { sameCluster: true } : undefined,
      ),
      ...linksFrom('load-balancer', borrowers, 'keeps', facts.key),
      ...linksTo('precedes', 'load-balancer', borrowers),
    ],
    needs: needs({ port: record.port_id, 'port-forwarding': forwards }),
    // The machine API tags none of its addresses.
    missingMark: facts.producer === 'machine-api' ? undefined : missingClusterTag(record),
    idle: isUsed ? undefined : 'is bound to nothing',
    usage: { floatingIps: 1 },
    data: { revision: record.revision_number, boundTo: record.port_id, outdated: forwards },
  };
}
