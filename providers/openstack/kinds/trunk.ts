import {
  type Actions,
  copyWith,
  type FreshFacts,
  hasCode,
  type Link,
  QuirkFound,
  type Resource,
  resourceKey,
  type StepContext,
} from 'cloudreap/plugin';
import { type Api, path } from '../client/api.ts';
import { ignoreNotFound } from '../client/errors.ts';
import type { Trunk } from '../client/records.ts';
import { isLocal, readClaims } from '../marks/claims.ts';
import { readCommonFacts, readFreshFacts } from '../marks/facts.ts';
import { isControlPlane } from '../marks/machines.ts';
import { findMissingTag, findProducer } from '../marks/producers.ts';
import type { Cloud, Scan } from '../scan/context.ts';
import type { Listings } from '../scan/listings.ts';
import { isTrunkRenamed } from '../scan/part-names.ts';
import { findServerOfPort, isServerPort, TRUNK_IN_USE } from '../scan/topology.ts';
import { idleIf, linkFrom, linkTo, type OpenStackKind, requireListings } from './shared/kind.ts';
import { createTagLabeller } from './shared/labellers.ts';
import {
  type Collection,
  createBatchReader,
  createTagMarker,
  listExtension,
  writeOwnershipTag,
} from './shared/neutron.ts';

interface Data {
  enabled: boolean;
  /** The server on its parent port. */
  serverKey?: string;
}

const TRUNKS: Collection = { kind: 'trunk', path: 'trunks', key: 'trunk' };

export const trunk: OpenStackKind<Data> = {
  name: 'trunk',
  service: 'network',
  lists: { trunk: (scan) => listExtension<Trunk>(scan, TRUNKS, () => hasNoTrunkParentPort(scan)) },
  describe: (listings) => listings.all('trunk').map((record) => describe(listings, record)),
  actions: createActions,
};

async function hasNoTrunkParentPort({ awaitListing }: Scan): Promise<boolean> {
  return !(await awaitListing('port')).some((port) => port.trunk_details);
}

function listSubportLinks({ id, sub_ports: subports = [] }: Trunk): Link[] {
  return linkFrom(
    'port',
    subports.map(({ port_id }) => port_id),
    'keeps',
    resourceKey('trunk', id),
  );
}

function describe(listings: Listings, record: Trunk): Resource<Data> {
  const facts = readCommonFacts('trunk', record);
  const parent = listings.get('port', record.port_id);
  const server = findServerOfPort(listings, parent);
  const subports = (record.sub_ports ?? []).map(({ port_id }) => port_id);
  const claims = readClaims('trunk', record);
  const hasLocalName = isLocal(claims);
  return copyWith(facts, {
    producer: facts.producer ?? (parent && findProducer('port', parent)?.name),
    claims,
    inherits: [{ from: [resourceKey('port', record.port_id)], evidence: 'trunk of' }],
    links: [
      ...linkTo('uses', 'port', [record.port_id, ...subports]),
      ...listSubportLinks(record),
      ...linkFrom('port', [record.port_id], 'keeps', facts.key, { sameCluster: true }),
      ...linkFrom('server', [server?.id], 'keeps', facts.key),
      ...linkFrom('server', [server?.id], 'precedes', facts.key, { when: TRUNK_IN_USE }),
    ],
    needs: requireListings({
      port: true,
      server: parent && isServerPort(parent) && !server,
      // These listings determine which cluster is meant by a name without a namespace.
      network: hasLocalName,
      subnet: hasLocalName,
      'security-group': hasLocalName,
    }),
    missingMark: findMissingTag('trunk', record, parent),
    idleUnlessUsed: idleIf(parent, 'it is not used by a running server', [resourceKey('port', record.port_id)]),
    urgent: isControlPlane(server?.name),
    purpose: {
      type: 'machine-part',
      partOf: resourceKey('port', record.port_id),
      renamed: isTrunkRenamed(record, parent),
    },
    data: { enabled: record.admin_state_up !== false, serverKey: server && resourceKey('server', server.id) },
  });
}

function createActions(api: Api, cloud: Cloud): Actions<Data> {
  const read = createBatchReader<Trunk>(cloud, TRUNKS);
  /** Whether this cloud deletes a trunk whose parent port is bound. Until that is known, one delete runs at a time. */
  let deletesBound: Promise<boolean | undefined> = Promise.resolve(undefined);

  async function send({ id, data }: Resource<Data>, signal: AbortSignal): Promise<void> {
    const target = path`/trunks/${id}`;
    if (!data.enabled)
      await ignoreNotFound(
        api.call({ method: 'PUT', path: target, body: { trunk: { admin_state_up: true } } }, signal),
      );
    await api.delete({ path: target }, signal);
  }

  async function remove(resource: Resource<Data>, { signal, goes, quirks }: StepContext): Promise<'gone'> {
    const { serverKey } = resource.data;
    if (serverKey === undefined || !goes(serverKey) || quirks.has(TRUNK_IN_USE)) {
      await send(resource, signal);
      return 'gone';
    }
    const earlier = deletesBound;
    const attempt = earlier.then(async (known) => {
      if (known === false) return false;
      return send(resource, signal).then(
        () => true,
        (error: unknown) => (hasCode(error, 'TrunkInUse') ? false : Promise.reject(error)),
      );
    });
    deletesBound = earlier.then((known) => known ?? attempt.catch(() => undefined));
    if (await attempt) return 'gone';
    throw new QuirkFound(TRUNK_IN_USE);
  }

  async function reread({ id, data }: Resource<Data>): Promise<FreshFacts<Data>[]> {
    const fresh = await read(id);
    if (!fresh) return [];
    const facts = readFreshFacts('trunk', fresh, readClaims('trunk', fresh), listSubportLinks(fresh));
    return [{ ...facts, data: { ...data, enabled: fresh.admin_state_up !== false } }];
  }

  return {
    reread,
    remove,
    stamp: ({ id }, context) => writeOwnershipTag(api, TRUNKS, id, context),
    mark: createTagMarker(api, TRUNKS),
    labeller: createTagLabeller(api, TRUNKS.path),
  };
}
