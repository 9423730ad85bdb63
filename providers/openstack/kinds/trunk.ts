import {
  type Actions,
  type FreshFacts,
  hasCode,
  type Link,
  QuirkFound,
  type Resource,
  resourceKey,
  type StepContext,
} from 'cloudreap/plugin';
import { type Api, path } from '../client/api.ts';
import { unlessMissing } from '../client/errors.ts';
import type { Trunk } from '../client/records.ts';
import { isLocal, readClaims } from '../marks/claims.ts';
import { factsOf, freshFacts } from '../marks/facts.ts';
import { isControlPlane } from '../marks/machines.ts';
import { findMissingMark, findProducer } from '../marks/producers.ts';
import type { Cloud, Scan } from '../scan/context.ts';
import type { Listings } from '../scan/listings.ts';
import { isTrunkRenamed } from '../scan/part-names.ts';
import { isServerPort, serverOf, TRUNK_IN_USE } from '../scan/topology.ts';
import { linksFrom, linksTo, needs, type OpenStackKind } from './shared/kind.ts';
import { tagLabeller } from './shared/labellers.ts';
import { type Collection, listExtension, reader, stamp, tagMarker } from './shared/neutron.ts';

interface Data {
  enabled: boolean;
  /** The server on its parent port. */
  serverKey?: string;
}

const TRUNKS: Collection = { kind: 'trunk', path: 'trunks', key: 'trunk' };

export const trunk: OpenStackKind<Data> = {
  name: 'trunk',
  service: 'network',
  lists: { trunk: (scan) => listExtension<Trunk>(scan, TRUNKS, () => noPortShowsATrunk(scan)) },
  describe: (listings) => listings.all('trunk').map((record) => describe(listings, record)),
  actions,
};

async function noPortShowsATrunk({ listed }: Scan): Promise<boolean> {
  return !(await listed('port')).some((port) => port.trunk_details);
}

function subportLinks({ id, sub_ports: subports = [] }: Trunk): Link[] {
  return linksFrom(
    'port',
    subports.map(({ port_id }) => port_id),
    'keeps',
    resourceKey('trunk', id),
  );
}

function describe(listings: Listings, record: Trunk): Resource<Data> {
  const facts = factsOf('trunk', record);
  const parent = listings.get('port', record.port_id);
  const server = serverOf(listings, parent);
  const subports = (record.sub_ports ?? []).map(({ port_id }) => port_id);
  const claims = readClaims('trunk', record);
  const hasLocalName = isLocal(claims);
  return {
    ...facts,
    producer: facts.producer ?? (parent && findProducer('port', parent)?.name),
    claims,
    inherits: [{ from: [resourceKey('port', record.port_id)], evidence: 'trunk of' }],
    links: [
      ...linksTo('uses', 'port', [record.port_id, ...subports]),
      ...subportLinks(record),
      ...linksFrom('port', [record.port_id], 'keeps', facts.key, { sameCluster: true }),
      ...linksFrom('server', [server?.id], 'keeps', facts.key),
      ...linksFrom('server', [server?.id], 'precedes', facts.key, { when: TRUNK_IN_USE }),
    ],
    needs: needs({
      port: true,
      server: parent && isServerPort(parent) && !server,
      // These say which cluster a bare name means.
      network: hasLocalName,
      subnet: hasLocalName,
      'security-group': hasLocalName,
    }),
    missingMark: findMissingMark('trunk', record, parent),
    urgent: isControlPlane(server?.name),
    purpose: {
      type: 'machine-part',
      partOf: resourceKey('port', record.port_id),
      renamed: isTrunkRenamed(record, parent),
    },
    data: { enabled: record.admin_state_up !== false, serverKey: server && resourceKey('server', server.id) },
  };
}

function actions(api: Api, cloud: Cloud): Actions<Data> {
  const read = reader<Trunk>(cloud, TRUNKS);
  /** Whether this cloud deletes a trunk under a server. Only one is tried until that is known. */
  let deletesBound: Promise<boolean | undefined> = Promise.resolve(undefined);

  async function send({ id, data }: Resource<Data>, signal: AbortSignal): Promise<void> {
    const target = path`/trunks/${id}`;
    if (!data.enabled)
      await unlessMissing(api.call({ method: 'PUT', path: target, body: { trunk: { admin_state_up: true } } }, signal));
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
    const facts = freshFacts('trunk', fresh, readClaims('trunk', fresh), subportLinks(fresh));
    return [{ ...facts, data: { ...data, enabled: fresh.admin_state_up !== false } }];
  }

  return {
    reread,
    remove,
    stamp: ({ id }, context) => stamp(api, TRUNKS, id, context),
    mark: tagMarker(api, TRUNKS),
    labeller: tagLabeller(api, TRUNKS.path),
  };
}
