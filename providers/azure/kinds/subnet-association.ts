import {
  CloudError,
  type FreshFacts,
  hasStatus,
  isRecord,
  type Link,
  type Operation,
  type RereadRequest,
  type Resource,
  type StepContext,
} from 'cloudreap/plugin';
import type { Arm } from '../client/arm.ts';
import { isSameId } from '../client/ids.ts';
import { ArmOperation, isUnderWay, type Probe } from '../client/operation.ts';
import { getText } from '../client/records.ts';
import { type AzureKind, type Data, POLLING } from './shared/kind.ts';
import { ASSOCIATION_PROPERTIES, subnet } from './subnet.ts';

/** The association of a security group, route table or NAT gateway with a subnet that is not deleted. */
export const subnetAssociation: AzureKind = {
  name: 'subnet-association',
  service: 'network',
  actions: ({ arm }) => ({
    ...POLLING,
    reread: (association, request) => reread(arm, association, request),
    remove: (association, context) => detach(arm, association, context),
  }),
};

/**
 * Everything on the subnet relies on the association, so a resource that has joined the subnet since the scan blocks
 * its removal.
 */
async function reread(arm: Arm, { key, data }: Resource<Data>, request: RereadRequest): Promise<FreshFacts<Data>[]> {
  const record = await arm.read(data.hostId ?? '', request.signal);
  if (!record || !findAssociationProperty(record, data.attachedId)) return [];
  const users = data.isBorrowed ? [] : await arm.findExistingUsers(subnet.describe?.(record).usedBy ?? [], request);
  const links = users.map((from): Link => ({ relation: 'keeps', from, to: key }));
  return [{ key, claims: [], links, data: { ...data, record } }];
}

function findAssociationProperty(record: unknown, attachedId: string | undefined): string | undefined {
  return ASSOCIATION_PROPERTIES.find((name) => isSameId(getText(record, `properties.${name}.id`), attachedId));
}

/**
 * Writes the subnet back as it was just read, without the one association. The ETag guards against concurrent changes.
 */
async function detach(
  arm: Arm,
  { data: { hostId = '', attachedId, record } }: Resource<Data>,
  { signal }: StepContext,
): Promise<Operation | 'gone'> {
  const property = findAssociationProperty(record, attachedId);
  if (!record || !property || !isRecord(record.properties)) return 'gone';
  const { [property]: _removed, ...properties } = record.properties;
  const call = await arm.call(hostId, signal);
  const body = { id: record.id, name: record.name, properties };
  const reply = await arm.rest
    .send({ ...call, method: 'PUT', body, etag: getText(record, 'etag') })
    .catch((error: unknown) => {
      if (!hasStatus(error, 412)) throw error;
      // Every interface that leaves the subnet changes its ETag, so reading again is enough.
      throw new CloudError('conflict', error.message, { patienceMs: 60_000 });
    });
  const probe: Probe = async (pollSignal) => {
    const now = await arm.read(hostId, pollSignal);
    if (getText(now, 'properties.provisioningState') === 'Updating') return 'pending';
    return findAssociationProperty(now, attachedId) ? 'back' : 'gone';
  };
  return isUnderWay(reply) ? new ArmOperation(arm.rest, call.service, probe, reply) : 'gone';
}
