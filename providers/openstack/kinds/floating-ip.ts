import {
  type Actions,
  CloudError,
  copyWith,
  type FreshFacts,
  hasStatus,
  type Purpose,
  quoteArgument,
  type Resource,
  resourceKey,
  type StepContext,
} from 'cloudreap/plugin';
import type { Api } from '../client/api.ts';
import type { FloatingIp, LoadBalancer } from '../client/records.ts';
import { listBorrowingTags } from '../marks/borrowing.ts';
import { readClaims } from '../marks/claims.ts';
import { readCommonFacts } from '../marks/facts.ts';
import { findMissingTag, isAllocatedByProducer, isSpare } from '../marks/producers.ts';
import { describeServicePurpose, isServiceAddress } from '../marks/services.ts';
import type { Cloud } from '../scan/context.ts';
import type { Listings } from '../scan/listings.ts';
import { findBorrowersOfPort, findLoadBalancersWithVip } from '../scan/topology.ts';
import { idleIf, linkFrom, linkTo, type OpenStackKind, requireListings } from './shared/kind.ts';
import {
  createNeutronActions,
  describeFreshWithRevision,
  FLOATING_IPS,
  lacksExtension,
  listExtension,
  type NeutronData,
  show,
  update,
  writeOwnershipTag,
} from './shared/neutron.ts';

export const floatingIp: OpenStackKind<NeutronData> = {
  name: 'floating-ip',
  service: 'network',
  reportsIdle: true,
  lists: {
    'floating-ip': (scan) => listExtension<FloatingIp>(scan, FLOATING_IPS, () => lacksExtension(scan, 'router')),
  },
  describe: (listings) => listings.all('floating-ip').map((record) => describe(listings, record)),
  actions: createActions,
};

/**
 * Deleting a floating IP also removes its association. The link reports that, so a new association stops the deletion.
 */
function describeFresh(record: FloatingIp): FreshFacts<NeutronData>[] {
  const { id, port_id: port, floating_ip_address: name = '' } = record;
  const links = linkFrom('address-binding', [port && `${id}:${port}`], 'dies-with', resourceKey('floating-ip', id));
  return [{ ...describeFreshWithRevision('floating-ip', record, readClaims('floating-ip', record), links), name }];
}

function createActions(api: Api, cloud: Cloud): Actions<NeutronData> {
  const plain = createNeutronActions(cloud, FLOATING_IPS, describeFresh);
  return {
    ...plain,
    async remove(resource, context) {
      try {
        return await plain.remove(resource, context);
      } catch (error) {
        if (!hasStatus(error, 403)) throw error;
        await unbind(api, resource, context);
        const remedy = `ask the cloud's admin to release it with \`openstack floating ip delete ${quoteArgument(resource.id)}\``;
        throw new CloudError('denied', error.message, { remedy });
      }
    },
  };
}

/** If policy forbids releasing a floating IP, disassociating it still lets its port, router and network be deleted. */
async function unbind(api: Api, resource: Resource<NeutronData>, context: StepContext): Promise<void> {
  const { id, claims } = resource;
  const read = async (): Promise<FloatingIp | undefined> => {
    const fresh = await show<FloatingIp>(api, FLOATING_IPS, id, context.signal);
    if (fresh) context.judge(describeFresh(fresh));
    return fresh?.port_id ? fresh : undefined;
  };
  let bound = await read();
  // The association may be the only evidence of ownership, so the address is tagged before it is disassociated.
  if (bound && !claims.some(({ cluster }) => cluster === context.cluster)) {
    await writeOwnershipTag(api, FLOATING_IPS, id, context);
    bound = await read();
  }
  if (bound) await update(api, FLOATING_IPS, bound, { port_id: null }, context.signal);
}

function describe(listings: Listings, record: FloatingIp): Resource<NeutronData> {
  const facts = readCommonFacts('floating-ip', record);
  const description = record.description ?? '';
  const port = listings.get('port', record.port_id);
  const loadBalancers = isServiceAddress(record) ? findLoadBalancersWithVip(listings, record.port_id) : [];
  const isOnBorrowedPort = port !== undefined && listBorrowingTags('port', port).length > 0;
  const borrowers = findBorrowersOfPort(listings, port).map(({ id }) => id);
  const forwards = Boolean(record.router_id) && !record.port_id;
  const isUsed = record.port_id || record.router_id || isSpare('floating-ip', record);
  const claims = readClaims('floating-ip', record);
  return copyWith(facts, {
    name: record.floating_ip_address ?? '',
    claims,
    inherits: loadBalancers.map(({ id }) => ({
      from: [resourceKey('load-balancer', id)],
      evidence: 'created by the controller for',
    })),
    // An address that another cluster took over still names the old cluster, so its port keeps it. On a VIP port that
    // the user provided, it is the load balancer that uses the address.
    links: [
      ...linkFrom(
        'port',
        isOnBorrowedPort ? [] : [record.port_id],
        'keeps',
        facts.key,
        borrowers.length ? { sameCluster: true } : undefined,
      ),
      ...linkFrom('load-balancer', borrowers, 'keeps', facts.key),
      ...linkTo('precedes', 'load-balancer', borrowers),
    ],
    // A DNS record that points at the address has to be named before another project can get that address.
    needs: requireListings({ port: record.port_id, 'port-forwarding': forwards, 'dns-zone': true, 'dns-record': true }),
    missingMark: findMissingTag('floating-ip', record),
    idle: isUsed ? undefined : 'it is not attached to anything',
    idleUnlessUsed: idleIf(port && !isOnBorrowedPort, 'it is attached to a server or load balancer that is idle'),
    // Disassociating an address updates it.
    idleSince: isUsed ? undefined : facts.changedAt,
    usage: { floatingIps: 1 },
    purpose:
      describeServicePurpose([description], { recordedAs: 'address', ...describeBinding(record, loadBalancers[0]) }) ??
      (isUsed || !claims.length ? undefined : describeIdle(record)),
    data: { revision: forwards ? undefined : record.revision_number },
  });
}

/**
 * A user may tag their own address, such as the one in the API's DNS record, so that it is deleted with the cluster. An
 * idle address is therefore pruned only if a producer is known to have allocated it.
 */
function describeIdle(record: FloatingIp): Purpose {
  if (isAllocatedByProducer(record)) return { type: 'address' };
  return {
    type: 'address',
    doubt: 'there is no evidence that an installer or a controller allocated it, so cloudreap only reports it',
  };
}

/** The `keep-floatingip` annotation leaves an address unassociated on purpose, which looks exactly like a leak. */
function describeBinding(record: FloatingIp, loadBalancer: LoadBalancer | undefined): Partial<Purpose> {
  if (loadBalancer) return { partOf: resourceKey('load-balancer', loadBalancer.id), goesFirst: true };
  if (record.port_id || record.router_id) return { inUse: 'is attached to something other than a load balancer' };
  return { doubt: 'an unattached floating IP may have been kept on purpose, so cloudreap only reports it' };
}
